#include "libpp/read/common/named_builder.h"

#include "libpp/read/common/facts.h"
#include "libpp/read/common/fractions.h"
#include "libutil++/error.h"

#include <algorithm>

namespace opsift {

named_builder::named_builder(const read_request& request, size_limit limit)
    : request_(&request), limit_(std::move(limit)) {}

void named_builder::check_size() {
    add_pending();
    const profile& built = tables_.current();
    u64 entries = built.stacks.size() + built.names.size();
    for (const std::string_view text : built.strings)
        entries += entries_in(text);
    for (const image& entry : built.images)
        entries += entries_in(entry.name) + entries_in(entry.build_id);
    for (const event& entry : built.events)
        entries += entries_in(entry.name);
    for (const slice& part : built.slices)
        entries += 1 + part.cells.size();
    limit_.check(entries);
    room_ = static_cast<i64>(std::max(limit_.most_entries() - entries, limit_.most_entries() / 8));
}

image_id named_builder::image_named(std::string_view name) {
    if (const auto known = images_.find(name); known != images_.end())
        return known->second;
    return images_[std::string(name)] = image_named(name, {});
}

image_id named_builder::image_named(std::string_view name, std::string_view build_id) {
    grow(entries_in(name) + entries_in(build_id));
    image made = with_facts(image{.name = std::string(name.empty() ? unknown_image : name),
                                  .build_id = std::string(build_id),
                                  .offsets = addressing::named,
                                  .is_kernel = name == kallsyms_image || name.starts_with(perf_kernel_name),
                                  .archive = request_->archive});
    made.is_jit = made.kind == image_kind::jit || name == anonymous_image;
    return tables_.add_image(made);
}

event_id named_builder::event_named(std::string_view name) {
    if (const auto known = events_.find(name); known != events_.end())
        return known->second;
    grow(entries_in(name));
    const event_id id =
        tables_.add_event(with_facts(event{std::string(name.empty() ? unnamed_event : name)}));
    tallies_.resize(tables_.current().events.size());
    return events_[std::string(name)] = id;
}

string_id named_builder::string_of(std::string_view text) {
    grow(entries_in(text));
    return text.empty() ? string_id::empty : tables_.add_string(text);
}

place named_builder::place_in(image_id where, std::string_view symbol, const position& at) {
    return {where, tables_.add_name({.address = at.address,
                                     .name = symbol == no_symbols ? string_id::empty : string_of(symbol),
                                     .file = string_of(at.file),
                                     .line = at.line})};
}

void named_builder::add_tally(event_id event, const event_tally& more) {
    if (more.total.is_zero())
        return;
    event_tally& sum = tallies_[event];
    sum.varies |= more.varies || (!sum.total.is_zero() && sum.period != more.period);
    sum.period = more.period;
    sum.total += more.total;
    if (sum.total.samples < more.total.samples || sum.total.period < more.total.period)
        fail("{}: the counts of event {} add up to more than 64 bits can hold", limit_.input_name(),
             tables_.current().events[event].name);
}

void named_builder::tally(event_id event, cost value) {
    const u64 period = value.samples <= 1 ? value.period : value.period / value.samples;
    add_tally(event, {value, period, period * value.samples != value.period});
}

void named_builder::add(slice_key key, place leaf, stack_id callers, cost value, std::optional<u64> time) {
    grow(2);
    tally(key.event, value);
    key.image = leaf.image;
    const span_id when =
        request_->timing.keeps_times && time ? tables_.current().spans.add({*time, *time}) : no<span_id>;
    pending_.push_back(
        {tables_.add_slice(keep_only(key, request_->kept)), {leaf.offset, value, callers, when}});
    if (pending_.size() == profile_builder::cells_a_batch)
        add_pending();
}

void named_builder::add_pending() {
    tables_.add_cells(pending_);
    pending_.clear();
}

std::optional<u64> named_builder::fixed_period(event_id event) const {
    const event_tally& sum = tallies_[event];
    return sum.varies || sum.total.is_zero() ? std::nullopt : std::optional(sum.period);
}

void named_builder::use_decimals(event_id event, u8 decimals) {
    add_pending();
    profile& built = tables_.current();
    cost& total = tallies_[event].total;
    for (u64* sum : {&total.samples, &total.period})
        *sum = rounded(exact(*sum, built.events[event].decimals), decimals);
    set_decimals(built, built.events[event].name, decimals);
}

void named_builder::absorb(named_builder&& other) {
    other.add_pending();
    const profile part = std::move(other.tables_).finish();
    for (const event_id id : other.tallies_.ids())
        add_tally(event_named(part.events[id].name), other.tallies_[id]);
    tables_.absorb(part);
}

profile named_builder::finish(input facts) && {
    check_size(); // so that the verdict does not depend on how threads shared the input
    profile built = std::move(tables_).finish();
    facts.name = limit_.input_name();
    facts.archive = request_->archive;
    const std::vector<event_facts> described = std::exchange(facts.events, {});
    for (const event_id id : tallies_.ids()) {
        event& counted = built.events[id];
        counted.period_varies = tallies_[id].varies;
        if (tallies_[id].total.is_zero())
            continue;
        // As in perf.data, unless the text left the periods out.
        if (counted.unit.empty() && tallies_[id].total.period > tallies_[id].total.samples &&
            (counted.name.starts_with("cpu-clock") || counted.name.starts_with("task-clock")))
            counted.unit = "nanoseconds";
        const auto known = std::ranges::find(described, counted.name, &event_facts::name);
        facts.events.push_back(known == described.end() ? event_facts{counted.name} : *known);
        facts.events.back().samples = tallies_[id].total.samples;
    }
    if (facts.events.empty())
        fail("{}: the input has no samples", facts.name);
    std::ranges::sort(facts.events, {}, &event_facts::name);
    built.inputs.add(std::move(facts));
    return built;
}

} // namespace opsift
