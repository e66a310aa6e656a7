#include "libpp/compare/pairing.h"

#include "libpp/compare/stable_names.h"
#include "libpp/name/compact_names.h"
#include "libpp/report/symbol_filter.h"
#include "libutil++/key_sort.h"

namespace opsift {
namespace {

// A stored profile has demangled names where a binary has mangled ones, so rows pair by the demangled name.
// Suffixes go first, as a demangler may not know them.
std::string stable_name(const report& all_runs, const symbol& entry, demangling mode,
                        const symbol_finder& files) {
    std::string printed;
    files.demangle(stable_symbol_name(entry.raw_name), mode, entry.source == nullptr,
                   all_runs.image_of(entry.image).is_jit, printed);
    return stable_symbol_name(printed);
}

void make_compact(std::vector<paired_symbol>& symbols, workers pool) {
    std::vector<std::string_view> names(symbols.size());
    std::ranges::transform(symbols, names.begin(), &paired_symbol::name);
    std::vector<std::string> compact = compact_names(names, pool);
    for (size_t at = 0; at < symbols.size(); ++at)
        symbols[at].name = std::move(compact[at]);
}

} // namespace

paired_symbols pair_symbols(const report& all_runs, const run_table& runs, const query& options,
                            const symbol_finder& files) {
    const size_t count = all_runs.symbols.size();
    const auto symbol_at = [&](size_t index) -> const symbol& {
        return all_runs.symbols[static_cast<symbol_id>(index)];
    };
    std::vector<std::string> full_names(count);
    parallel_ranges(options.pool, count, 512, [&](size_t begin, size_t end) {
        for (size_t at = begin; at < end; ++at)
            full_names[at] = stable_name(all_runs, symbol_at(at), demangling::normal, files);
    });

    paired_symbols paired{.symbols = {{"", "(total)"}},
                          .of_symbol = id_vector<symbol_id, u32>(count),
                          .images = pair_images(all_runs, runs, full_names)};
    const auto& image_names = paired.images.names;
    const std::vector<sort_key> by_name{
        {.text = [&](u32 index) { return image_names[symbol_at(index).image]; }},
        {.text = [&](u32 index) { return std::string_view(full_names[index]); }}};
    const std::string* previous = nullptr;
    for (const u32 index : sort_by_keys(options.pool, count, by_name)) {
        const symbol& entry = symbol_at(index);
        if (previous == nullptr || *previous != full_names[index] ||
            paired.symbols.back().image != image_names[entry.image])
            paired.symbols.push_back({std::string(image_names[entry.image]),
                                      options.demangle == demangling::normal
                                          ? full_names[index]
                                          : stable_name(all_runs, entry, options.demangle, files),
                                      entry.kind == symbol_kind::named});
        previous = &full_names[index];
        paired.of_symbol[symbol_id{index}] = static_cast<u32>(paired.symbols.size() - 1);
    }
    if (options.demangle == demangling::compact)
        make_compact(paired.symbols, options.pool);

    symbol_filter filter(options, paired.symbols.size(), stable_symbol_name);
    for (u32 at = 0; at < count && !filter.is_idle(); ++at) {
        const u32 index = paired.of_symbol[symbol_id{at}];
        filter.add_spelling(index, stable_symbol_name(symbol_at(at).raw_name));
        filter.add_spelling(index, full_names[at]);
        filter.add_spelling(index, compact_name(full_names[at]));
        filter.add_spelling(index, paired.symbols[index].name);
    }
    for (u32 at = 0; at < paired.symbols.size(); ++at)
        paired.is_selected.push_back(filter.passes(at));
    return paired;
}

} // namespace opsift
