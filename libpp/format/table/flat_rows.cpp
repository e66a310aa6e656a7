#include "libpp/format/table/flat_rows.h"

#include "libpp/compare/difference.h"

namespace opsift {
namespace {

// A symbol's address, unless it has none of its own.
std::optional<u64> known_address(const symbol& named) {
    return named.source != nullptr || named.address != 0 ? std::optional(named.address) : std::nullopt;
}

} // namespace

std::array<std::optional<double>, 3> ratio_values(const report& built, const ratio& which, class_id of,
                                                  stretch<class_cost> costs) {
    if (const std::optional<u32> pair = which.of_class[of])
        if (const std::optional<ratio_estimate> found = estimate_ratio(built, which.pairs[*pair], costs))
            return {found->value, found->low, found->high};
    return {};
}

group_values task_of(const profile_class& column) {
    return {column.tgid, column.tid, column.cpu, column.comm, column.input};
}

group_values task_of(const report& built, const record& entry) {
    return built.grouping ? built.keys_of(*entry.owner) : task_of(built.classes[entry.of]);
}

std::optional<time_window> window_of(const report& built, const record& entry) {
    const std::vector<timeline_window>& windows = built.source->windows;
    return windows.empty() ? std::nullopt : std::optional(windows[task_of(built, entry).window].span);
}

const image& image_or_none(const report& built, image_id id) {
    static const image none;
    return id == no<image_id> ? none : built.image_of(id);
}

void for_each_record(const report& built, const row& owner, const std::function<void(const record&)>& visit) {
    record next{.owner = &owner};
    if (!built.details)
        next.all_classes = built.ranked_costs(owner);
    if (owner.symbol != no<symbol_id>) {
        next.named = &built.symbols[owner.symbol];
        next.address = built.details || built.grouping ? std::nullopt : known_address(*next.named);
        next.line = next.named->start;
    }
    if (built.grouping) {
        next.line = built.keys_of(owner).line;
        next.has_line_number = built.grouping->by.has(group_key::line);
    }

    // Inclusive costs are in every class in which there are any.
    for (const class_cost& entry : built[built.ranked_costs(owner)]) {
        next.of = entry.of;
        next.value = built.inclusive ? built.cost_in(owner.costs, entry.of) : entry.value;
        next.inclusive = entry.value;
        if (built.details) {
            next.inclusive = {entry.value.samples - next.value.samples,
                              entry.value.period - next.value.period};
            next.value = {};
        }
        if (!next.inclusive.is_zero())
            visit(next);
    }

    for (const detail& place : built.details_of(owner))
        for (const class_cost& entry : built[place.costs]) {
            const bool is_known = place.address != 0 || next.named->source != nullptr ||
                                  next.named->kind == symbol_kind::whole_image;
            visit({.owner = &owner,
                   .of = entry.of,
                   .named = next.named,
                   .address = is_known ? std::optional(place.address) : std::nullopt,
                   .line = place.line,
                   .value = entry.value,
                   .inclusive = entry.value,
                   .all_classes = place.costs});
        }
}

void for_each_record(const difference& changes,
                     const std::function<void(const report&, const record&)>& visit) {
    for (const row_pair& pair : changes.rows) {
        const auto [owner, entry] = changes.shown_side(pair);
        const symbol& named = owner->symbols[entry->symbol];
        for (const class_id of : owner->classes.ids()) {
            record next{entry, of, &named, known_address(named), named.start};
            if (pair.after) {
                next.value = owner->cost_in(entry->costs, of);
                next.inclusive = owner->cost_in(owner->inclusive_of(*entry), of);
            }
            const cost baseline = pair.before ? changes.before->cost_in(pair.before->costs, of) : cost{};
            next.baseline = {baseline, changes.before->measure_of(of).counted.decimals};
            if (!next.value.is_zero() || !next.inclusive.is_zero() || !baseline.is_zero())
                visit(*owner, next);
        }
    }
}

} // namespace opsift
