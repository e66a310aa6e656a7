#include "libpp/format/overview/overview_words.h"

#include "libpp/format/common/amount.h"
#include "libpp/report/costs.h"
#include "libutil++/formatting.h"

namespace opsift {
namespace {

std::string describe_ratio(const named_ratio& each) {
    const auto figure = [&](double value) {
        return each.is_rate ? fmt::format("{:.1f}%", 100 * value) : fmt::format("{:.2f}", value);
    };
    const auto& [value, low, high] = each.estimate;
    return fmt::format("{} {}{}", figure(value), each.meaning,
                       low && high ? fmt::format(" ({} to {})", figure(*low), figure(*high)) : "");
}

std::string describe_total(const overview& made, const quoter& quote) {
    const event& counted = made.leading.counted;
    const std::string samples = amount_string(made.total.samples, counted.decimals);
    std::string text =
        shows_time(made.leading)
            ? fmt::format("{} ms of {}", milliseconds(made.total.period), quote(made.leading.name))
        : counted.name == unnamed_event ? samples + " samples"
        : counted.counts_samples        ? fmt::format("{} samples of {}", samples, quote(made.leading.name))
                                 : fmt::format("{} of {}", amount_string(made.total.period, counted.decimals),
                                               quote(made.leading.name));
    if (made.duration_ns != 0)
        text += fmt::format(" in {:.3f} s", static_cast<double>(made.duration_ns) / 1e9);
    if (made.busy_cpus)
        text += fmt::format(", with {}{:.2f} CPUs busy",
                            made.judged.has(doubt_kind::lost_samples) ? "over " : "", *made.busy_cpus);
    return text;
}

} // namespace

std::string render_within_limits(const std::function<std::string(allowance)>& render,
                                 const std::function<bool(std::string_view)>& fits) {
    constexpr size_t most_bytes = 6000;
    constexpr allowance choices[] = {{8, 200}, {6, 200}, {5, 200}, {4, 200}, {3, 200},
                                     {2, 200}, {1, 200}, {1, 80},  {1, 24}};
    std::string text;
    for (const allowance allowed : choices) {
        text = render(allowed);
        if (text.size() <= most_bytes && (allowed.rows == 1 || fits(text)))
            break;
    }
    return text;
}

std::string clipped(std::string_view name, size_t bytes) {
    std::string clean = on_one_line(printable_utf8(name));
    if (clean.size() <= bytes)
        return clean;
    const auto start_of_letter = [&](size_t at) {
        while ((clean[at] & 0xc0) == 0x80)
            --at;
        return at;
    };
    return clean.substr(0, start_of_letter(bytes / 2)) + "…" +
           clean.substr(start_of_letter(clean.size() - bytes / 2));
}

std::string describe_inputs(const overview& made, const quoter& quote) {
    std::string text = quote(made.inputs.front());
    if (made.inputs.size() > 1)
        text += fmt::format(" and {} more", made.inputs.size() - 1);
    return made.command.empty() ? text : text + ": " + quote(made.command);
}

std::vector<std::string> describe_samples(const overview& made, const quoter& quote) {
    std::vector<std::string> sentences{describe_total(made, quote)};
    if (!made.other_events.empty())
        sentences.push_back("Also recorded, for event:NAME to choose: " +
                            quote(join(made.other_events, ", ")));
    if (!made.selection.empty())
        sentences.push_back(quote(made.selection));
    std::vector<std::string> ratios;
    for (const named_ratio& each : first_of(made.ratios, 6)) {
        // Only on a hybrid CPU does the name have a blank, after the kind of core.
        const size_t blank = each.name.find(' ');
        ratios.push_back(describe_ratio(each) +
                         (blank == std::string::npos ? "" : " on " + quote(each.name.substr(0, blank))));
    }
    if (!ratios.empty())
        sentences.push_back(join(ratios, "; "));
    return sentences;
}

std::vector<std::string> describe_remedies(const doubt& found, size_t most, const quoter& quote) {
    std::vector<std::string> sentences;
    for (const remedy& each : first_of(found.remedies, most)) {
        // One with a small share would only take up room.
        if (!sentences.empty() && each.percent < found.percent / 5)
            break;
        sentences.push_back(each.image.empty() ? each.text
                                               : fmt::format("{:.0f}% in {}: {}", each.percent,
                                                             quote(base_name(each.image)), each.text));
    }
    return sentences;
}

std::string describe_recipe(const overview& made) {
    if (!made.to_record)
        return "";
    return made.to_record == wait_level::switches
               ? "With so few CPUs busy, it may have mostly waited. To measure that:"
           : made.to_record == wait_level::stacks ? "To see where it waits, and why:"
                                                  : "To tell the waits that delay it from idle threads:";
}

std::string describe_checks(const overview& made) {
    const trust& judged = made.judged;
    std::vector<std::string> parts;
    if (judged.named && !judged.has(doubt_kind::unnamed_code))
        parts.push_back(fmt::format("{:.0f}% of the samples have a name", *judged.named));
    if (!judged.has(doubt_kind::broken_stacks) && !judged.has(doubt_kind::cut_stacks))
        parts.push_back(judged.whole_stacks
                            ? fmt::format("{:.0f}% of the stacks are whole", *judged.whole_stacks)
                        : made.has_callers ? "the input does not say whether its stacks are whole"
                                           : "there are no call stacks");
    return join(parts, "; ");
}

std::string title_of(const overview& made, const top_list& list) {
    constexpr std::string_view titles[] = {
        "Programs",      "Processes",     "Threads", "Functions, self", "Functions, inclusive",
        "Hottest paths", "Hottest lines", "Waits"};
    if (const std::optional<waiting>& waited = made.waited; waited && list.kind == list_kind::waits)
        return fmt::format("{}: {:.0f}% of {} ({} ms)", waited->is_most ? "The run mostly waited" : "Waits",
                           percent_of(waited->waits_ns, waited->total_ns),
                           waited->of == time_event::critical_path ? "the critical path"
                                                                   : "the threads' time",
                           milliseconds(waited->total_ns));
    if (list.kind == list_kind::lines && made.has_callers)
        return "Hottest lines, with the system's code that they call";
    if (list.kind == list_kind::processes && list.count == 1)
        return "Process";
    const std::string title(titles[index_of(list.kind)]);
    return list.count > 1 ? fmt::format("{} ({})", title, list.count) : title;
}

std::string function_label(const overview& made, u32 function) {
    const top_function& own = made.functions[function];
    const bool has_namesake = std::ranges::any_of(made.functions, [&](const top_function& other) {
        return other.short_name == own.short_name && base_name(other.image) != base_name(own.image);
    });
    return has_namesake ? fmt::format("{} [{}]", own.short_name, base_name(own.image)) : own.short_name;
}

std::string task_label(const top_entry& task, const quoter& quote) {
    if (task.id == all)
        return quote(base_name(task.name));
    return task.name.empty() ? std::to_string(task.id) : fmt::format("{} ({})", quote(task.name), task.id);
}

std::string wait_label(const overview& made, const top_entry& wait, const quoter& quote) {
    return quote(wait.name) +
           (wait.functions.empty() ? "" : " in " + quote(function_label(made, wait.functions.front())));
}

std::string line_label(const top_entry& line) {
    return fmt::format("{}:{}", base_name(line.file), line.line);
}

std::string path_label(const overview& made, const top_entry& path, const quoter& quote,
                       const std::function<bool(std::string_view)>& fits) {
    constexpr size_t most_frames = 16;
    std::vector<u32> frames = path.functions;
    std::vector<bool> follows_gap(frames.size());
    follows_gap.front() = path.has_callers;
    for (;;) {
        std::string text;
        for (size_t at = 0; at < frames.size() && frames.size() <= most_frames; ++at)
            text += fmt::format("{}{}{}", at == 0 ? "" : " > ", follows_gap[at] ? "… > " : "",
                                quote(made.functions[frames[at]].short_name));
        if (frames.size() <= 2 || (!text.empty() && fits(text)))
            return text;
        // The outermost frame that is not the user's own goes first, and the sampled one never.
        auto dropped = std::find_if(frames.begin(), frames.end() - 1,
                                    [&](u32 function) { return !made.functions[function].is_own; });
        const std::ptrdiff_t at = dropped == frames.end() - 1 ? 0 : dropped - frames.begin();
        frames.erase(frames.begin() + at);
        *follows_gap.erase(follows_gap.begin() + at) = true;
    }
}

} // namespace opsift
