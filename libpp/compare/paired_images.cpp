#include "libpp/compare/pairing.h"

#include <array>
#include <map>
#include <set>

namespace opsift {
namespace {

struct image_use {
    std::array<bool, 2> is_on_side{}; // the baseline, the candidate
    bool is_program = false;
    std::set<std::string_view> symbols; // filled in only if one side lacks the image

    bool is_only_on(size_t side) const { return is_on_side[side] && !is_on_side[1 - side]; }
};

using image_uses = std::map<std::string_view, image_use>;

image_uses find_uses(const report& all_runs, const run_table& runs,
                     const id_vector<image_id, std::string_view>& names) {
    id_vector<image_id, std::array<bool, 2>> sides(names.size());
    const auto mark = [&](image_id id, input_id input) {
        sides[id][runs.of_input[input] < runs.baselines ? 0 : 1] = true;
    };
    image_uses uses;
    for (const slice& part : all_runs.source->slices) {
        mark(part.key.image, part.key.input);
        mark(part.key.app, part.key.input);
        uses[names[part.key.app]].is_program = true;
    }
    // An image may be among the callers only.
    if (const std::optional<stack_table>& stacks = all_runs.stacks) {
        std::array<std::vector<bool>, 2> is_seen;
        is_seen.fill(std::vector<bool>(stacks->nodes.size()));
        for (const stack_sample& sample : stacks->samples) {
            const input_id input = all_runs.classes[sample.of].input;
            std::vector<bool>& seen = is_seen[runs.of_input[input] < runs.baselines ? 0 : 1];
            for (node_id id = sample.stack; id != no<node_id> && !seen[index_of(id)];
                 id = stacks->nodes[id].parent) {
                seen[index_of(id)] = true;
                mark(all_runs.symbols[stacks->nodes[id].symbol].image, input);
            }
        }
    }
    for (const image_id id : names.ids())
        for (const size_t side : {0, 1})
            uses[names[id]].is_on_side[side] |= sides[id][side];
    // These stand for kinds of memory, not for files.
    for (const image& entry : all_runs.source->images)
        if (!entry.has_path || entry.kind == image_kind::jit)
            uses.erase(entry.stable_name);
    return uses;
}

// Any script may have an "(anonymous)", a "<module>" or an "__init__", so they show no likeness.
bool is_commonplace(std::string_view name) {
    return name == "(anonymous)" || (name.starts_with('<') && name.ends_with('>')) ||
           (name.starts_with("__") && name.ends_with("__"));
}

// The share of the smaller image's names that the other has too.
double likeness(const image_use& left, const image_use& right) {
    const size_t fewest = std::min(left.symbols.size(), right.symbols.size());
    const auto common = std::ranges::count_if(
        left.symbols, [&](std::string_view name) { return right.symbols.contains(name); });
    return fewest == 0 ? 0 : static_cast<double>(common) / static_cast<double>(fewest);
}

} // namespace

paired_images pair_images(const report& all_runs, const run_table& runs,
                          std::span<const std::string> symbol_names) {
    paired_images paired;
    for (const image& entry : all_runs.source->images)
        paired.names.add(entry.stable_name);
    image_uses uses = find_uses(all_runs, runs, paired.names);
    std::erase_if(
        uses, [](const auto& entry) { return !entry.second.is_only_on(0) && !entry.second.is_only_on(1); });
    for (const symbol_id id : all_runs.symbols.ids())
        if (const auto use = uses.find(paired.names[all_runs.symbols[id].image]);
            use != uses.end() && all_runs.symbols[id].kind == symbol_kind::named &&
            !is_commonplace(symbol_names[index_of(id)]))
            use->second.symbols.insert(symbol_names[index_of(id)]);

    const auto programs_on = [&](size_t side) {
        return std::ranges::count_if(uses, [&](const auto& entry) {
            return entry.second.is_program && entry.second.is_only_on(side);
        });
    };
    // Those need no names in common: they may be stripped, or have changed throughout.
    const bool is_one_program_each = programs_on(0) == 1 && programs_on(1) == 1;
    std::map<std::string_view, std::string_view> new_names;
    for (const auto& [old_name, before] : uses) {
        constexpr double least_likeness = 0.5;
        double best = 0;
        for (const auto& [new_name, after] : uses) {
            if (!before.is_only_on(0) || !after.is_only_on(1) || before.is_program != after.is_program)
                continue;
            const double next = before.is_program && is_one_program_each ? 1 : likeness(before, after);
            if (next >= least_likeness && next > best) {
                best = next;
                new_names[old_name] = new_name;
            }
        }
    }
    for (const auto& [old_name, new_name] : new_names)
        paired.renamed.push_back({std::string(old_name), std::string(new_name)});
    for (std::string_view& name : paired.names)
        if (const auto found = new_names.find(name); found != new_names.end())
            name = found->second;
    return paired;
}

} // namespace opsift
