#include "libpp/driver/header.h"

#include "libpp/arrange/class_axis.h"
#include "libpp/format/common/amount.h"
#include "libpp/read/session/event_tables.h"
#include "libpp/report/selection.h"
#include "libutil++/files/file.h"
#include "libutil++/formatting.h"
#include "libutil++/strings.h"

#include <algorithm>

namespace opsift {
namespace {

using line_list = std::vector<std::string>;

std::string event_tables(const request& given) {
    if (given.events_dir)
        return *given.events_dir;
    // OProfile usually comes from the distribution, wherever we are installed.
    return is_directory(OPSIFT_DATADIR "/oprofile") ? OPSIFT_DATADIR "/oprofile" : "/usr/share/oprofile";
}

void describe_recording(const report& built, line_list& lines) {
    if (const std::optional<counter>& counted = built.classes.begin()->counted) {
        lines.push_back(counted->mhz > 0 ? fmt::format("CPU: {}, speed {:g} MHz (estimated)",
                                                       counted->cpu_name, counted->mhz)
                                         : "CPU: " + counted->cpu_name);
        return;
    }
    const auto& inputs = built.source->inputs;
    const input& first = *inputs.begin();
    const auto is_common = [&](auto field) {
        return !(first.*field).empty() &&
               std::ranges::all_of(inputs, [&](const input& next) { return next.*field == first.*field; });
    };
    u64 duration = 0;
    for (const input& next : inputs)
        duration += next.duration_ns;
    // Converters of this text take a first line that starts so for granted.
    lines.push_back("CPU: " + (is_common(&input::cpu) ? first.cpu : "unknown"));
    std::string recording = inputs.size() > 1 ? fmt::format("Inputs: {}", inputs.size())
                                              : fmt::format("Input: {} ({})", first.name, first.format);
    if (duration != 0)
        recording += fmt::format(", duration {:.3f} s", static_cast<double>(duration) / 1e9);
    lines.push_back(recording);
    // op2calltree takes any other line that starts with a hex digit, such as C, for the first symbol.
    if (is_common(&input::command))
        lines.push_back("Recorded command: " + first.command);
}

std::string describe_event(const request& given, const report& built, const profile_class& column) {
    if (column.counted)
        return describe_counter(*column.counted, column.event, event_tables(given));

    const measure& summed = built.measures[column.measure];
    if (shows_time(summed))
        return fmt::format("Counted {} events ({} ms); costs are in ms", column.event,
                           milliseconds(time_read(built, summed)));
    const event_facts& sum = summed.recorded;
    if (summed.counted.is_exact)
        return fmt::format("Counted {} events (exactly {})", column.event, sum.samples);
    line_list facts;
    if (!sum.rate.empty())
        facts.push_back(sum.rate);
    if (sum.samples != 0)
        facts.push_back(amount_string(sum.samples, summed.counted.decimals) + " samples");
    if (sum.lost != 0)
        facts.push_back(fmt::format("{} lost", sum.lost));
    return fmt::format("Counted {} events{}{}", column.event,
                       facts.empty() ? "" : " (" + join(facts, ", ") + ")",
                       summed.by_period ? "; shares go by period" : "");
}

std::string describe_task(const profile& samples, i32 id) {
    if (id == all)
        return "all";
    for (const input& source : samples.inputs)
        if (const auto known = source.thread_names.find(id); known != source.thread_names.end())
            return fmt::format("{} ({})", id, known->second);
    return std::to_string(id);
}

std::string describe_class(const profile& samples, const profile_class& column, class_axis axis) {
    switch (axis) {
    case class_axis::tgid:
        return "Processes with a thread group ID of " + describe_task(samples, column.tgid);
    case class_axis::tid:
        return "Processes with a thread ID of " + describe_task(samples, column.tid);
    case class_axis::cpu:
        return "Samples on CPU " + id_text(column.cpu);
    case class_axis::comm:
        return "Threads named " + short_name(samples, column, axis);
    default:
        return "Samples from " + samples.inputs[column.input].name;
    }
}

} // namespace

line_list header_lines(const request& given, const report& built, bool has_one_axis) {
    line_list lines;
    describe_recording(built, lines);
    const class_axis axis = has_one_axis ? find_axis(*built.source, built.classes) : class_axis::event;
    for (const class_id of : built.classes.ids())
        if (built.measure_of(of).classes.front() == of)
            lines.push_back(describe_event(given, built, built.classes[of]));
    id_vector<measure_id, std::optional<cost>> left;
    for (const measure& summed : built.measures)
        left.add(built.total_of(summed));
    if (std::string selection = describe_selection(built, left); !selection.empty())
        lines.push_back(std::move(selection));
    if (axis != class_axis::event)
        for (const profile_class& column : built.classes)
            lines.push_back(describe_class(*built.source, column, axis));
    // Names come from the profile, and must not start a line of their own.
    for (std::string& line : lines)
        blot_out_controls(line);
    return lines;
}

void add_second_profile(const request& given, const report& second, line_list& header) {
    if (second.classes.begin()->counted)
        return;
    for (const std::string& line : header_lines(given, second, false))
        if (std::ranges::count(header, line) == 0)
            header.push_back("Second profile: " + line);
}

} // namespace opsift
