#include "libpp/report/build/build_report.h"

#include "libpp/name/compact_names.h"
#include "libpp/report/analysis/cover_set.h"
#include "libpp/report/build/passes.h"
#include "libpp/report/costs.h"
#include "libpp/report/order.h"
#include "libpp/report/ratio.h"
#include "libpp/report/symbol_filter.h"
#include "libutil++/error.h"

namespace opsift {
namespace {

// Samples of two builds would get the names of one.
void check_timestamps(const report_input& in) {
    const auto image_of = [&](const placed_slice& member) -> const image& {
        return in.named.source->images[in.samples.slices[member.index].key.image];
    };
    for (const inverted_profile& part : in.arranged.inverted) {
        const std::span<const placed_slice> members = in.arranged.slices_of(part);
        for (size_t at = 1; at < members.size(); ++at) {
            const image& left = image_of(members[at - 1]);
            const image& right = image_of(members[at]);
            if (members[at - 1].of == members[at].of && left.mtime && right.mtime &&
                left.mtime != right.mtime && left.archive == right.archive)
                fail("header timestamps are different ({}, {}) for {}: the samples are of two builds",
                     *left.mtime, *right.mtime, left.name);
        }
    }
}

void find_paths(const report_input& in, report& built) {
    symbol_finder& files = *in.named.files;
    const image_identity& identity = in.named.identity;
    std::vector<bool> is_app(in.named.source->images.size());
    for (const auto* members : {&in.arranged.slices, &in.arranged.edges})
        for (const placed_slice& member : *members)
            is_app[index_of(member.app)] = true;
    for (const image_id id : identity.sorted) {
        const image& entry = in.named.source->images[id];
        if (is_app[index_of(id)] && entry.offsets != addressing::named && entry.name.starts_with('/'))
            built.found_paths[id] = files.found_path(entry);
        if (in.named.sources[id] != nullptr)
            built.found_paths[identity.same_image[id]] = built.found_paths[identity.same_name[id]] =
                files.found_path(entry);
    }
}

symbol_filter filter_symbols(const query& options, const symbol_finder& files, report& built) {
    symbol_filter filter(options, built.symbols.size());
    if (filter.is_idle())
        return filter;
    built.storage.push_back(demangle_symbols(*built.source, built.symbols,
                                             std::vector<bool>(built.symbols.size(), true), options.demangle,
                                             files, options.pool));
    for (const symbol_id id : built.symbols.ids()) {
        const symbol& entry = built.symbols[id];
        filter.add_spelling(index_of(id), entry.raw_name);
        filter.add_spelling(index_of(id), listed_name(built, entry));
        const std::string normal = options.demangle == demangling::normal
                                       ? std::string(entry.name)
                                       : normal_name(*built.source, entry, files);
        filter.add_spelling(index_of(id), normal);
        filter.add_spelling(index_of(id), compact_name(normal));
    }
    return filter;
}

void choose_rows(const symbol_filter& filter, double threshold, report& built) {
    const auto passes = [&](symbol_id id) { return filter.passes(index_of(id)); };
    for (const row& entry : built.rows)
        if (passes(entry.symbol) || built.inclusive)
            for (const class_cost& part : built[entry.costs])
                built.totals[part.of] += part.value;
    built.shown.reserve(built.rows.size());
    for (u32 index = 0; index < built.rows.size(); ++index) {
        const row& entry = built.rows[index];
        if (passes(entry.symbol) && reaches(built, built.ranked_costs(entry), threshold))
            built.shown.push_back(index);
    }
    if (built.inclusive || !built.stacks)
        return;
    stack_table& stacks = *built.stacks;
    std::erase_if(stacks.samples,
                  [&](const stack_sample& entry) { return !passes(stacks.nodes[entry.stack].symbol); });
    std::erase_if(stacks.calls, [&](const call_sample& entry) { return !passes(entry.callee); });
}

// The symbols whose names and lines may be printed.
std::vector<bool> printed_symbols(const report& built) {
    std::vector<bool> wanted(built.symbols.size(), built.stacks || built.graph);
    for (const u32 index : built.shown)
        wanted[index_of(built.rows[index].symbol)] = true;
    return wanted;
}

void add_code(const std::vector<bool>& wanted, workers pool, report& built) {
    built.code.emplace(built.symbols.size());
    parallel_ranges(pool, built.symbols.size(), 1024, [&](size_t begin, size_t end) {
        for (size_t index = begin; index < end; ++index)
            if (const symbol& entry = built.symbols[static_cast<symbol_id>(index)];
                wanted[index] && entry.source)
                (*built.code)[static_cast<symbol_id>(index)] = entry.source->code(entry.source_index);
    });
}

void sort_shown(const query& options, report& built) {
    std::vector<row_ref> rows;
    reserve_populated(options.pool, rows, built.shown.size());
    for (const u32 index : built.shown)
        rows.push_back({&built, &built.rows[index]});
    std::vector<u32> order = order_rows(rows, options.order, options.pool);
    for (u32& position : order)
        position = built.shown[position];
    built.shown = std::move(order);
}

void add_stack_parts(const report_input& in, report& built) {
    const part_set& parts = in.asked.parts;
    stack_table stacks = merge_by_symbol(in, built.symbols.size());
    if (parts.has(report_part::inclusive))
        add_inclusive_costs(in, stacks, built);
    if (parts.has(report_part::graph))
        add_call_graph(in, stacks, built);
    // Edges may have added rows since.
    if (built.inclusive)
        built.inclusive->resize(built.rows.size());
    if (parts.has(report_part::stacks)) {
        stacks.calls = list_edges(in);
        built.stacks = std::move(stacks);
    }
}

void list_symbols(const report_input& in, report& built) {
    const query& asked = in.asked;
    const symbol_finder& files = *in.named.files;
    check_timestamps(in);
    find_paths(in, built);
    const std::vector<u32> first_rows = add_rows(in, built);
    if (asked.parts.need_callers())
        add_stack_parts(in, built);
    choose_rows(filter_symbols(asked, files, built), asked.cover ? 0 : asked.threshold, built);

    const std::vector<bool> wanted = printed_symbols(built);
    built.storage.push_back(
        demangle_symbols(*built.source, built.symbols, wanted, asked.demangle, files, asked.pool));
    if (asked.parts.has(report_part::details))
        add_details(in, first_rows, built);
    if (built.has_lines)
        add_lines(in, wanted, built);
    if (asked.parts.has(report_part::code))
        add_code(wanted, asked.pool, built);
    sort_shown(asked, built);
    if (asked.cover)
        keep_cover_sets(*asked.cover, asked.threshold, built);
    if (built.graph)
        order_call_graph(asked, built);
}

report build_ungrouped(const named_profile& named, const query& asked) {
    const profile& source = *named.source;
    report built{.source = &source,
                 .has_lines = asked.parts.has(report_part::lines),
                 .has_inlined_frames = !named.inlined_lines.empty()};
    if (asked.needs_names())
        built.symbols = named.symbols.describe(built.has_lines, asked.pool);
    std::optional<named_samples> selected;
    if (asked.filters.any()) {
        built.storage.push_back(demangle_symbols(source, built.symbols,
                                                 std::vector<bool>(built.symbols.size(), true),
                                                 asked.demangle, *named.files, asked.pool));
        selected = select_samples(named, built.symbols, asked);
    }
    const named_samples& samples = selected ? *selected : named.samples;

    arrangement arranged = arrange_profiles(source, samples.slices, named.identity, asked.arranging);
    choose_weights(samples.slices, asked.weight, arranged.measured);
    built.classes = std::move(arranged.classes);
    built.measures = std::move(arranged.measured.measures);
    built.totals.resize(built.classes.size());
    built.has_several_apps = arranged.has_several_apps;
    built.images_are_apps = asked.arranging.merges_libraries;
    for (const image& entry : source.images)
        built.found_paths.add(entry.name);

    const report_input in{named, samples, arranged, asked};
    if (asked.parts.has(report_part::symbols))
        list_symbols(in, built);
    else
        summarize(in, built);
    return built;
}

report build_grouped(const named_profile& named, const query& asked) {
    // Groups are made of all samples, and only then chosen.
    query whole = asked;
    whole.threshold = 0;
    whole.included_symbols = whole.excluded_symbols = {};
    report built = build_ungrouped(named, whole);
    group_rows(asked, filter_symbols(asked, *named.files, built), built);
    return built;
}

} // namespace

report build_report(const named_profile& named, const query& asked) {
    report built = asked.by.keys.empty() ? build_ungrouped(named, asked) : build_grouped(named, asked);
    for (const std::string& name : asked.ratios)
        built.ratios.push_back(find_ratio(built, name));
    return built;
}

} // namespace opsift
