// Two walks over the cells of each inverted profile: the first counts the classes of each symbol, so that
// the second can add every cell straight into its final place. Slices come in class order, so a symbol's
// current class is all that has to be remembered.
#include "libpp/report/build/cell_walk.h"

namespace opsift {
namespace {

struct symbol_state {
    class_id current = no<class_id>;
    u32 position = 0; // the number of classes, and then the index of the current class's cost
};

using symbol_states = id_vector<symbol_id, symbol_state>;

void count_classes(const cell_walk& walk, symbol_states& states) {
    walk.run([&](const placed_slice& member, std::span<const symbol_id> ids, std::span<const u32> positions) {
        for (const u32 at : positions) {
            symbol_state& state = states[ids[at]];
            state.position += state.current != member.of ? 1 : 0;
            state.current = member.of;
        }
    });
}

// Those that have cells, in order. A large library may have a few cells in each of many apps.
std::vector<symbol_id> counted_symbols(const report_input& in, const inverted_profile& part,
                                       const cell_walk& walk, const symbol_states& states) {
    std::vector<symbol_id> seen;
    if (walk.cell_count() < walk.symbol_count() / 16) {
        for (const placed_slice& member : in.arranged.slices_of(part))
            std::ranges::copy(in.samples.of_slice(member.index), std::back_inserter(seen));
        std::ranges::sort(seen);
        seen.erase(std::ranges::unique(seen).begin(), seen.end());
    } else {
        for (u32 at = 0; at < walk.symbol_count(); ++at)
            if (const symbol_id id{walk.first_symbol() + at}; states[id].position != 0)
                seen.push_back(id);
    }
    return seen;
}

void add_cells(const named_samples& samples, const cell_walk& walk, symbol_states& states,
               std::vector<class_cost>& costs) {
    walk.run([&](const placed_slice& member, std::span<const symbol_id> ids, std::span<const u32> positions) {
        constexpr size_t look_ahead = 8;
        const std::vector<cell>& cells = samples.slices[member.index].cells;
        for (size_t next = 0; next < positions.size(); ++next) {
            if (next + look_ahead < positions.size())
                __builtin_prefetch(costs.data() + (states[ids[positions[next + look_ahead]]].position + 1));
            symbol_state& state = states[ids[positions[next]]];
            state.position += state.current != member.of ? 1 : 0;
            state.current = member.of;
            costs[state.position].of = member.of;
            costs[state.position].value += cells[positions[next]].value;
        }
    });
}

} // namespace

std::vector<u32> add_rows(const report_input& in, report& built) {
    symbol_states states(built.symbols.size());
    std::vector<u32> first_rows{0};
    built.rows.reserve(built.symbols.size());
    // More than enough, but pages that are not touched cost nothing, and growing would copy.
    built.costs.reserve(
        std::min(in.samples.of_cells.size(), 2 * built.symbols.size() * built.classes.size()));
    for (const inverted_profile& part : in.arranged.inverted) {
        const cell_walk walk(in, built, part);
        count_classes(walk, states);
        const std::vector<symbol_id> seen = counted_symbols(in, part, walk, states);
        populate_up_to(in.asked.pool, built.rows, built.rows.size() + seen.size());
        auto next = static_cast<u32>(built.costs.size());
        for (const symbol_id id : seen) {
            const u32 count = states[id].position;
            built.rows.push_back(
                {.app = part.app, .image = part.image, .symbol = id, .costs = {next, count}});
            states[id] = {.position = next - 1};
            next += count;
        }
        populate_up_to(in.asked.pool, built.costs, next);
        built.costs.resize(next);
        add_cells(in.samples, walk, states, built.costs);
        for (const symbol_id id : seen)
            states[id] = {};
        first_rows.push_back(static_cast<u32>(built.rows.size()));
    }
    return first_rows;
}

} // namespace opsift
