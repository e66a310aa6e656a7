#include "libpp/read/jfr/samples.h"

#include "libutil++/strings.h"

#include <algorithm>
#include <limits>

namespace opsift::jfr {
namespace {

constexpr size_t most_periods = size_t{1} << 16;

const sample_kind* kind_of(const type& event) {
    const auto* found = std::ranges::find(sample_kinds, event.name, &sample_kind::type);
    return found == std::end(sample_kinds) ? nullptr : found;
}

u64 required_number(const chunk& from, const record& event, role which) {
    if (event[which].held_by == nullptr)
        from.refuse(fmt::format("{} lacks the field {}", event.of->name, name_of(which)));
    return from.number_of(event[which]);
}

std::optional<i32> task_id(u64 number) {
    return number > 0 && number < u64{std::numeric_limits<i32>::max()}
               ? std::optional(static_cast<i32>(number))
               : std::nullopt;
}

// "20 ms". It is 0 for anything else, such as "everyChunk".
u64 parse_period(std::string_view text) {
    constexpr std::pair<std::string_view, u64> units[] = {
        {"ns", 1}, {"us", 1000}, {"ms", 1'000'000}, {"s", 1'000'000'000}, {"m", 60'000'000'000}};
    const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    const u64 count = parse_number(text.substr(0, digits)).value_or(0);
    for (const auto& [unit, nanoseconds] : units)
        if (trim(text.substr(digits)) == unit && count <= chunk_clock::longest / nanoseconds)
            return count * nanoseconds;
    return 0;
}

void read_setting(chunk& from, const record& setting, chunk_facts& facts) {
    const type* subject = from.type_with_id(from.number_of(setting[role::id]));
    if (subject == nullptr || subject->name != execution_sample.type ||
        from.text_of(setting[role::name]) != "period")
        return;
    if (const u64 period = parse_period(from.text_of(setting[role::value])); period != 0)
        facts.periods[from.number_of(setting[role::start_time])] = period;
    if (facts.periods.size() > most_periods)
        from.refuse(fmt::format("a chunk sets the period more than the limit of {} times", most_periods));
}

} // namespace

void for_each_sample(chunk& from, const std::function<void(const sample&)>& visit) {
    from.for_each_event([&](const type& of, cursor& body) {
        const sample_kind* kind = kind_of(of);
        if (kind == nullptr)
            return;
        const record event = read_record(of, body);
        const u64 amount = kind->amount == role::other ? 0 : required_number(from, event, kind->amount);
        const value sampled = event[role::sampled_thread];
        // A duration is negative if the clocks of two CPUs disagree.
        visit({.kind = kind,
               .ticks = required_number(from, event, role::start_time),
               .amount = static_cast<i64>(amount) < 0 ? 0 : amount,
               .thread = sampled.held_by != nullptr ? sampled : event[role::event_thread],
               .stack = event[role::stack_trace]});
    });
}

chunk_facts survey(chunk& from, bool wants_first) {
    chunk_facts facts;
    from.for_each_event([&](const type& of, cursor& body) {
        const auto number = [&](role which) { return from.number_of(read_record(of, body)[which]); };
        if (of.name == setting_type)
            read_setting(from, read_record(of, body), facts);
        else if (of.name == process_type)
            facts.pid = task_id(number(role::pid));
        else if (of.name == "jdk.CPUTimeSamplesLost")
            facts.lost_cpu_time_samples += static_cast<u32>(number(role::lost_samples));
        else if (of.name == "jdk.DataLoss")
            facts.has_lost_data |= number(role::amount) != 0;
        else if (wants_first && (of.name == first_sample_type || kind_of(of) != nullptr)) {
            const u64 ticks = std::max(number(role::start_time), from.clock().start_ticks);
            facts.first_ticks = std::min(facts.first_ticks.value_or(ticks), ticks);
        }
    });
    return facts;
}

java_thread thread_of(chunk& from, value thread) {
    const record read = from.record_of(thread);
    java_thread found{task_id(from.number_of(read[role::os_thread_id])), from.text_of(read[role::java_name])};
    if (found.name.empty())
        found.name = from.text_of(read[role::os_name]);
    return found;
}

java_stack stack_of(chunk& from, value stack, bool wants_callers) {
    const record read = from.record_of(stack);
    java_stack found{.is_cut = from.number_of(read[role::truncated]) != 0};
    from.for_each_record(read[role::frames], wants_callers ? deepest_stack + 1 : 1, [&](const record& next) {
        const auto line = static_cast<i32>(from.number_of(next[role::line_number]));
        found.frames.push_back({next[role::method], next[role::type], static_cast<u32>(std::max(line, 0))});
    });
    if (found.frames.size() > deepest_stack)
        from.refuse(too_deep_reason());
    return found;
}

java_method method_of(chunk& from, value method) {
    const record read = from.record_of(method);
    return {from.text_of(from.record_of(read[role::type])[role::name]), from.text_of(read[role::name]),
            from.text_of(read[role::descriptor])};
}

} // namespace opsift::jfr
