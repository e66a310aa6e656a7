#include "libpp/report/build/build_report.h"

#include "libpp/name/printed_names.h"
#include "libpp/report/build/passes.h"
#include "libpp/report/costs.h"
#include "libpp/report/order.h"
#include "libutil++/error.h"

#include <set>

namespace opsift {
namespace {

// Samples of two builds would get the names of one.
void check_timestamps(const profile& samples, const arrangement& arranged) {
    for (const inverted_profile& part : arranged.inverted) {
        const std::span<const placed_slice> members = arranged.slices_of(part);
        for (size_t at = 1; at < members.size(); ++at) {
            const image& left = samples.images[samples.slices[members[at - 1].index].key.image];
            const image& right = samples.images[samples.slices[members[at].index].key.image];
            if (members[at - 1].of == members[at].of && left.mtime && right.mtime &&
                left.mtime != right.mtime && left.archive == right.archive)
                fail("header timestamps are different ({}, {}) for {}: the samples are of two builds",
                     *left.mtime, *right.mtime, left.name);
        }
    }
}

void find_paths(const report_input& in, symbol_finder& files, report& built) {
    const image_identity& identity = in.arranged.identity;
    std::vector<bool> is_app(in.samples.images.size());
    for (const placed_slice& member : in.arranged.slices)
        is_app[index_of(member.app)] = true;
    for (const image_id id : identity.sorted) {
        const image& entry = in.samples.images[id];
        if (is_app[index_of(id)] && entry.offsets != addressing::named && entry.name.starts_with('/'))
            built.found_paths[id] = files.found_path(entry);
        if (in.names.sources[id] != nullptr)
            built.found_paths[identity.same_image[id]] = built.found_paths[identity.same_name[id]] =
                files.found_path(entry);
    }
}

// For each symbol, whether -i and -e let it through. They take a name in any of its spellings.
std::vector<bool> filter_symbols(const report_options& options, const symbol_finder& files, report& built) {
    std::vector<bool> passes(built.symbols.size(), true);
    if (options.included_symbols.empty() && options.excluded_symbols.empty())
        return passes;
    built.storage.push_back(
        demangle_symbols(*built.source, built.symbols, passes, options.demangle, files, options.pool));
    using name_set = std::set<std::string_view>;
    const name_set included(options.included_symbols.begin(), options.included_symbols.end());
    const name_set excluded(options.excluded_symbols.begin(), options.excluded_symbols.end());
    std::string normal;
    for (const symbol_id id : built.symbols.ids()) {
        const symbol& entry = built.symbols[id];
        normal.clear();
        if (options.demangle != demangling::normal)
            files.demangle(entry.raw_name, demangling::normal, entry.source == nullptr, false, normal);
        const auto is_in = [&](const name_set& names) {
            return names.contains(entry.raw_name) || names.contains(listed_name(built, entry)) ||
                   (!normal.empty() && names.contains(normal));
        };
        passes[index_of(id)] = !is_in(excluded) && (included.empty() || is_in(included));
    }
    return passes;
}

void choose_rows(const std::vector<bool>& passes, double threshold, report& built) {
    for (const row& entry : built.rows)
        if (passes[index_of(entry.symbol)] || built.has.inclusive)
            for (const class_cost& part : built[entry.costs])
                built.totals[part.of] += part.value;
    built.shown.reserve(built.rows.size());
    for (u32 index = 0; index < built.rows.size(); ++index) {
        const row& entry = built.rows[index];
        if (passes[index_of(entry.symbol)] &&
            reaches(built, built.has.inclusive ? entry.inclusive : entry.costs, threshold))
            built.shown.push_back(index);
    }
    if (!built.has.inclusive)
        std::erase_if(built.stacks, [&](const stack_sample& entry) {
            return !passes[index_of(built.nodes[entry.stack].symbol)];
        });
}

// The symbols whose names and lines may be printed.
std::vector<bool> printed_symbols(const report& built) {
    std::vector<bool> wanted(built.symbols.size(), built.has.stacks || built.has.graph);
    for (const u32 index : built.shown)
        wanted[index_of(built.rows[index].symbol)] = true;
    return wanted;
}

void add_code(const std::vector<bool>& wanted, workers pool, report& built) {
    built.code.resize(built.symbols.size());
    parallel_ranges(pool, built.symbols.size(), 1024, [&](size_t begin, size_t end) {
        for (size_t index = begin; index < end; ++index)
            if (const symbol& entry = built.symbols[static_cast<symbol_id>(index)];
                wanted[index] && entry.source)
                built.code[static_cast<symbol_id>(index)] = entry.source->code(entry.source_index);
    });
}

void sort_shown(const report_options& options, report& built) {
    std::vector<row_ref> rows;
    reserve_populated(options.pool, rows, built.shown.size());
    for (const u32 index : built.shown)
        rows.push_back({&built, &built.rows[index]});
    std::vector<u32> order = order_rows(rows, options.order, options.pool);
    for (u32& position : order)
        position = built.shown[position];
    built.shown = std::move(order);
}

void list_symbols(const profile& samples, const arrangement& arranged, const report_options& options,
                  symbol_finder& files, report& built) {
    check_timestamps(samples, arranged);
    naming names = name_places(samples, arranged.identity, files, options.pool);
    built.symbols = std::move(names.symbols);
    const report_input in{samples, arranged, names, options};
    const report_needs& has = built.has;
    find_paths(in, files, built);

    const std::vector<u32> first_rows = add_rows(in, built);
    if (has.stacks || has.inclusive || has.graph)
        add_stacks(in, built);
    if (has.inclusive)
        add_inclusive_costs(in, built);
    if (has.graph)
        add_call_graph(in, built);
    choose_rows(filter_symbols(options, files, built), options.cover ? 0 : options.threshold, built);

    const std::vector<bool> wanted = printed_symbols(built);
    built.storage.push_back(
        demangle_symbols(samples, built.symbols, wanted, options.demangle, files, options.pool));
    if (has.details)
        add_details(in, first_rows, built);
    if (has.lines)
        add_lines(in, wanted, built);
    if (has.code)
        add_code(wanted, options.pool, built);
    sort_shown(options, built);
    if (options.cover)
        keep_cover_sets(*options.cover, options.threshold, built);
    if (has.graph)
        order_call_graph(options, built);
}

} // namespace

report_needs complete(report_needs needs) {
    needs.stacks |= needs.places;
    needs.lines |= needs.places;
    needs.symbols |=
        needs.lines || needs.details || needs.code || needs.graph || needs.inclusive || needs.stacks;
    return needs;
}

report_needs combine(const report_needs& left, const report_needs& right) {
    return complete({left.symbols || right.symbols, left.lines || right.lines, left.details || right.details,
                     left.code || right.code, left.graph || right.graph, left.inclusive || right.inclusive,
                     left.stacks || right.stacks, left.places || right.places, left.inlined || right.inlined,
                     left.nested || right.nested});
}

report build_report(const profile& samples, const arrangement& arranged, const report_options& options,
                    symbol_finder& files) {
    report built{.source = &samples,
                 .has = complete(options.needs),
                 .classes = arranged.classes,
                 .totals = id_vector<class_id, cost>(arranged.classes.size()),
                 .has_several_apps = arranged.has_several_apps,
                 .images_are_apps = arranged.images_are_apps};
    for (const image& entry : samples.images)
        built.found_paths.add(entry.name);
    measure_table weighed = arranged.measured;
    choose_weights(samples, options.weight, weighed);
    built.measures = std::move(weighed.measures);
    if (built.has.symbols)
        list_symbols(samples, arranged, options, files, built);
    else
        summarize(samples, arranged, options, built);
    return built;
}

} // namespace opsift
