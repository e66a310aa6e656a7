// The file has a line for each fact: a key and its values, between tabs.
#include "libpp/read/whole_input.h"

#include "libpp/read/common/fractions.h"
#include "libpp/read/text/lines.h"
#include "libutil++/files/file.h"
#include "libutil++/strings.h"

#include <algorithm>

namespace opsift {
namespace {

// False if the line is damaged.
bool read_fact(const std::vector<std::string_view>& fields, whole_input& whole) {
    bool is_whole = true;
    const auto text = [&](size_t at) {
        is_whole = is_whole && at < fields.size();
        return std::string(at < fields.size() ? fields[at] : "");
    };
    const auto number = [&](size_t at, u64 most = ~u64{0}) {
        const std::optional<u64> value = parse_number(text(at));
        is_whole = is_whole && value && *value <= most;
        return value.value_or(0);
    };
    if (fields[0] == "duration")
        whole.duration_ns = number(1);
    else if (fields[0] == "delay")
        whole.delay_ns = number(1);
    else if (fields[0] == "length")
        whole.length_ns = number(1);
    else if (fields[0] == "filter")
        whole.filters.push_back(text(1));
    else if (fields[0] == "event")
        whole.events.push_back({{.name = text(1), .rate = text(2), .samples = number(3), .lost = number(4)},
                                number(5) != 0,
                                number(6) != 0,
                                static_cast<u8>(number(7, exact_decimals))});
    return is_whole;
}

std::string as_field(std::string_view text) {
    std::string field = on_one_line(text);
    std::ranges::replace(field, '\t', ' ');
    return field;
}

} // namespace

whole_input describe_whole(const profile& samples, const input& source) {
    whole_input whole{.duration_ns = source.duration_ns,
                      .length_ns =
                          source.last_record_ns - std::min(source.last_record_ns, source.first_sample_ns)};
    for (const event_facts& facts : source.events) {
        if (source.format == "perf.data" && time_event_named(facts.name))
            continue; // It is worked out anew, from what the excerpt has.
        whole_input::event_total& total = whole.events.emplace_back(whole_input::event_total{facts});
        for (const event& counted : samples.events)
            if (counted.name == facts.name) {
                total.period_varies |= counted.period_varies;
                total.has_periods &= counted.has_periods;
                total.decimals = counted.decimals;
            }
    }
    return whole;
}

std::string place_of_whole(std::string_view excerpt) {
    return fmt::format("{}/{}", archived_totals, base_name(excerpt));
}

std::string encode(const whole_input& whole) {
    std::string text = fmt::format("duration\t{}\ndelay\t{}\n", whole.duration_ns, whole.delay_ns);
    if (whole.length_ns)
        text += fmt::format("length\t{}\n", *whole.length_ns);
    for (const std::string& word : whole.filters)
        text += fmt::format("filter\t{}\n", as_field(word));
    for (const auto& [facts, period_varies, has_periods, decimals] : whole.events)
        text += fmt::format("event\t{}\t{}\t{}\t{}\t{:d}\t{:d}\t{}\n", as_field(facts.name), facts.rate,
                            facts.samples, facts.lost, period_varies, has_periods, decimals);
    return text;
}

std::optional<whole_input> find_whole(const found_input& place) {
    const std::string path = place.archive + place_of_whole(place.path);
    if (place.archive.empty() ||
        !place.path.starts_with(place.archive + std::string(archived_profiles) + "/") || !exists(path))
        return std::nullopt;
    whole_input whole;
    const std::string content = read_file(path);
    text::line_cursor lines(without_bom(content));
    for (std::string_view line; lines.next(line);)
        if (!line.empty() && !read_fact(split(line, '\t'), whole))
            text::fail_at(path, lines.count(), "the totals of an archived profile are damaged");
    return whole;
}

time_window window_in_excerpt(time_window window, const whole_input& whole) {
    return {window.from - std::min(window.from, whole.delay_ns),
            window.to - std::min(window.to, whole.delay_ns)};
}

void restore(const whole_input& whole, profile& excerpt) {
    input& own = *excerpt.inputs.begin();
    std::vector<event_facts> all_events;
    for (const whole_input::event_total& total : whole.events) {
        event_facts& facts = all_events.emplace_back(total.facts);
        for (const event_facts& read : own.events)
            if (as_field(read.name) == facts.name)
                facts.stacks = read.stacks;
        for (event& counted : excerpt.events) {
            if (as_field(counted.name) != total.facts.name)
                continue;
            facts.name = counted.name;
            counted.period_varies |= total.period_varies;
            counted.has_periods &= total.has_periods;
            if (counted.decimals < total.decimals)
                set_decimals(excerpt, facts.name, total.decimals);
        }
    }
    // Events of time are worked out anew.
    for (const event_facts& read : own.events)
        if (time_event_named(read.name) && std::ranges::count(all_events, read.name, &event_facts::name) == 0)
            all_events.push_back(read);
    own.events = std::move(all_events);
    own.first_sample_ns -= std::min(own.first_sample_ns, whole.delay_ns);
    if (whole.length_ns)
        own.last_record_ns = own.first_sample_ns + std::min(*whole.length_ns, ~own.first_sample_ns);
    own.duration_ns = whole.duration_ns;
}

} // namespace opsift
