#include "libpp/read/dump/dump_events.h"

#include "libpp/read/common/facts.h"
#include "libutil++/strings.h"
#include "libutil++/words.h"

#include <algorithm>

namespace opsift::dump {
namespace {

// What is taken for an id can be another field, of any value.
constexpr size_t most_ids = 65536;

} // namespace

u32 dump_events::add_sample(u64 id, std::string_view name) {
    auto number = static_cast<u32>(numbered_.size());
    if (name.empty()) {
        const bool has_room = unnamed_by_id_.size() < most_ids || unnamed_by_id_.contains(id);
        number = unnamed_by_id_.try_emplace(has_room ? id : 0, number).first->second;
    } else {
        const auto known = by_name_.find(name);
        number = known != by_name_.end() ? known->second : by_name_.emplace(name, number).first->second;
        if (id != 0 && named_by_id_.size() < most_ids)
            named_by_id_.try_emplace(id, number);
    }
    if (number == numbered_.size())
        numbered_.push_back({std::string(name)});
    ++numbered_[number].samples;
    return number;
}

void dump_events::name_late(u32 number, std::string_view name) {
    if (numbered_[number].name.empty())
        numbered_[number].name = name;
}

void dump_events::add_closing_count(u64 samples) {
    if (!closing_.empty())
        closing_.back().samples = samples;
}

// The kernel numbers counters as they are opened, and perf opens all of one event before the next. So each
// event has a run of ids, whose samples add up to its closing count.
bool dump_events::name_ids_in_order() {
    if (unnamed_by_id_.contains(0))
        return false;
    std::vector<std::pair<u32, std::string_view>> names;
    auto next = unnamed_by_id_.begin();
    for (const auto& [name, samples] : closing_) {
        u64 sum = 0;
        for (; sum < samples && next != unnamed_by_id_.end(); ++next) {
            sum += numbered_[next->second].samples;
            names.emplace_back(next->second, name);
        }
        if (sum != samples)
            return false;
    }
    if (next != unnamed_by_id_.end())
        return false;
    for (const auto& [number, name] : names)
        name_late(number, name);
    return true;
}

void dump_events::name_the_rest(const std::string& input_name, diagnostics& messages) {
    for (const auto& [id, number] : unnamed_by_id_)
        if (const auto known = named_by_id_.find(id); known != named_by_id_.end())
            name_late(number, numbered_[known->second].name);

    const bool has_counts = std::ranges::any_of(closing_, [](auto& event) { return event.samples != 0; });
    std::erase_if(closing_, [&](const counted_event& event) {
        return (has_counts && event.samples == 0) || event.name == "dummy" ||
               event.name.starts_with("dummy:");
    });
    if (std::ranges::none_of(numbered_, &std::string::empty, &counted_event::name) || name_ids_in_order())
        return;
    if (closing_.size() > 1) {
        std::vector<std::string> names(closing_.size());
        std::ranges::transform(closing_, names.begin(), &counted_event::name);
        messages.warn(
            fmt::format("warning: {}: the dump does not say which of the events {} each sample is of, "
                        "so they are pooled as \"{}\"; a whole dump would tell them apart",
                        input_name, join(names, ", "), unnamed_event));
    }
    for (u32 number = 0; number < numbered_.size(); ++number)
        name_late(number, closing_.size() == 1 ? std::string_view(closing_.front().name) : unnamed_event);
}

perf::description dump_events::describe(input facts, diagnostics& messages) && {
    name_the_rest(facts.name, messages);
    perf::description described;
    for (const counted_event& counted : numbered_) {
        perf::event_description& event = described.events.emplace_back(perf::event_description{counted.name});
        const auto known = std::ranges::find(facts.events, event.name, &event_facts::name);
        if (event.name == off_cpu_event)
            event.unit = "nanoseconds";
        else if (known != facts.events.end())
            event.rate = known->rate;
        if (std::string_view rate = event.rate; text::skip(rate, "period "))
            event.count = parse_number(rate);
    }

    const bool has_one_event = !numbered_.empty() && std::ranges::all_of(numbered_, [&](auto& event) {
        return event.name == numbered_.front().name;
    });
    named_by_id_.insert(unnamed_by_id_.begin(), unnamed_by_id_.end());
    for (const auto& [id, count] : losses.by_owner()) {
        if (const auto known = named_by_id_.find(id); known != named_by_id_.end())
            described.events[known->second].lost += count;
        else
            (has_one_event ? described.events.front().lost : described.lost_of_no_event) += count;
    }
    facts.events.clear();
    described.facts = std::move(facts);
    return described;
}

} // namespace opsift::dump
