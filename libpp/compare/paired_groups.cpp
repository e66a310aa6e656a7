#include "libpp/compare/pairing.h"

#include "libpp/report/short_paths.h"

#include <array>

namespace opsift {
namespace {

group_pairing pair_values(const report& all_runs, const paired_symbols& paired) {
    group_pairing pairing;
    std::map<std::string_view, symbol_id> symbols;
    for (const symbol_id id : all_runs.symbols.ids()) {
        const u32 index = paired.of_symbol[id];
        pairing.same_symbol.add(paired.is_selected[index]
                                    ? symbols.try_emplace(paired.symbols[index].name, id).first->second
                                    : no<symbol_id>);
    }
    std::map<std::string_view, image_id> images;
    for (const image_id id : paired.images.names.ids())
        pairing.same_image.add(images.try_emplace(paired.images.names[id], id).first->second);
    return pairing;
}

// The two sides are often built in different folders. So a file goes by its base name, and by as many folders
// as tell it from a namesake on its own side.
std::map<std::string_view, size_t> count_file_components(const report& all_runs, const run_table& runs,
                                                         const group_table& unpaired) {
    std::array<std::set<std::string_view>, 2> files;
    for (const group_cost& entry : unpaired.costs)
        files[runs.of_input[all_runs.classes[entry.of].input] < runs.baselines ? 0 : 1].insert(
            unpaired.groups[entry.group].line.file_name());
    std::map<std::string_view, size_t> needed;
    for (const std::set<std::string_view>& side : files)
        count_components(side, needed);
    return needed;
}

} // namespace

std::vector<group_key> further_keys(const group_query& by) {
    using enum group_key;
    std::vector<group_key> keys;
    for (const group_key key : {comm, cpu, app, file, line})
        if (by.has(key))
            keys.push_back(key);
    return keys;
}

paired_groups pair_groups(const report& all_runs, const run_table& runs, const paired_symbols& symbols,
                          const group_query& by, workers pool) {
    group_pairing pairing = pair_values(all_runs, symbols);
    group_table table = cost_groups(all_runs, by, pairing, pool);
    std::map<std::string_view, size_t> needed;
    if (by.has_files()) {
        needed = count_file_components(all_runs, runs, table);
        pairing.file_identity = [&](std::string_view path) {
            const auto found = needed.find(base_name(path));
            return std::string(path_ending(path, found == needed.end() ? 1 : found->second));
        };
        table = cost_groups(all_runs, by, pairing, pool);
    }

    const auto value_of = [&](const group& each, group_key key) -> std::string {
        const profile_class& of = all_runs.classes[each.of];
        if (key == group_key::comm)
            return std::string(of.comm == no<string_id> ? "all" : all_runs.source->strings[of.comm]);
        if (key == group_key::cpu)
            return id_text(of.cpu);
        if (key == group_key::app)
            return std::string(symbols.images.names[each.app]);
        if (each.line.file == nullptr)
            return "";
        return key == group_key::file ? pairing.file_identity(*each.line.file)
                                      : std::to_string(each.line.line);
    };
    paired_groups paired{{symbols.symbols[total_symbol]}, std::move(table.costs)};
    const std::vector<group_key> keys = further_keys(by);
    paired.rows.front().further.resize(keys.size());
    for (const group& each : table.groups) {
        paired_symbol& added = paired.rows.emplace_back();
        if (each.image != no<image_id>)
            added.image = symbols.images.names[each.image];
        if (each.symbol != no<symbol_id>)
            added.name = symbols.symbols[symbols.of_symbol[each.symbol]].name;
        for (const group_key key : keys)
            added.further.push_back(value_of(each, key));
    }
    for (group_cost& entry : paired.costs)
        ++entry.group; // past the total
    return paired;
}

} // namespace opsift
