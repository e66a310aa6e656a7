// Two walks over the cells of each inverted profile: the first counts the classes of each symbol, so that
// the second can add every cell straight into its final place. Slices come in class order, so a symbol's
// current class is all that has to be remembered.
#include "libpp/report/passes.h"

namespace opsift {
namespace {

struct symbol_state {
    class_id current = no<class_id>;
    u32 position = 0; // the number of classes, and then the index of the current class's cost
};

// The symbols that have cells, in order, with the number of classes of each in `states`.
std::vector<symbol_id> count_classes(const report_input& in, const inverted_profile& part,
                                     id_vector<symbol_id, symbol_state>& states) {
    std::vector<symbol_id> seen;
    for (const placed_slice& member : in.arranged.slices_of(part))
        for (const symbol_id id : in.names.of_slice(member.index)) {
            symbol_state& state = states[id];
            if (state.position == 0)
                seen.push_back(id);
            state.position += state.current != member.of ? 1 : 0;
            state.current = member.of;
        }
    if (seen.size() < states.size() / 16) {
        std::ranges::sort(seen);
    } else {
        seen.clear();
        for (const symbol_id id : states.ids())
            if (states[id].position != 0)
                seen.push_back(id);
    }
    return seen;
}

void add_cells(const report_input& in, const inverted_profile& part,
               id_vector<symbol_id, symbol_state>& states, std::vector<class_cost>& costs) {
    constexpr size_t look_ahead = 8;
    for (const placed_slice& member : in.arranged.slices_of(part)) {
        const std::span<const symbol_id> ids = in.names.of_slice(member.index);
        const std::vector<cell>& cells = in.samples.slices[member.index].cells;
        for (size_t at = 0; at < ids.size(); ++at) {
            if (at + look_ahead < ids.size())
                __builtin_prefetch(costs.data() + (states[ids[at + look_ahead]].position + 1));
            symbol_state& state = states[ids[at]];
            state.position += state.current != member.of ? 1 : 0;
            state.current = member.of;
            costs[state.position].of = member.of;
            costs[state.position].value += cells[at].value;
        }
    }
}

} // namespace

std::vector<u32> add_rows(const report_input& in, report& built) {
    id_vector<symbol_id, symbol_state> states(built.symbols.size());
    std::vector<u32> first_rows{0};
    built.rows.reserve(built.symbols.size());
    // More than enough, but pages that are not touched cost nothing, and growing would copy.
    built.costs.reserve(std::min(in.names.of_cells.size(), 2 * built.symbols.size() * built.classes.size()));
    for (const inverted_profile& part : in.arranged.inverted) {
        const std::vector<symbol_id> seen = count_classes(in, part, states);
        auto next = static_cast<u32>(built.costs.size());
        for (const symbol_id id : seen) {
            const u32 count = states[id].position;
            built.rows.push_back(
                {.app = part.app, .image = part.image, .symbol = id, .costs = {next, count}});
            states[id] = {.position = next - 1};
            next += count;
        }
        built.costs.resize(next);
        add_cells(in, part, states, built.costs);
        for (const symbol_id id : seen)
            states[id] = {};
        first_rows.push_back(static_cast<u32>(built.rows.size()));
    }
    return first_rows;
}

} // namespace opsift
