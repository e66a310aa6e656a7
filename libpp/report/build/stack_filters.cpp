// --focus, --ignore, --hide, --show and --collapse-recursion.
#include "libpp/report/build/passes.h"
#include "libpp/report/symbol_match.h"
#include "libutil++/error.h"

#include <algorithm>

namespace opsift {
namespace {

enum match : u8 { focused = 1, ignored = 2, hidden = 4 };

id_vector<symbol_id, u8> mark_symbols(const named_profile& named, const id_vector<symbol_id, symbol>& symbols,
                                      const query& asked) {
    id_vector<symbol_id, u8> marks(symbols.size());
    const auto mark = [&](std::string_view option, std::span<const std::string> patterns, match flag,
                          bool if_found) {
        if (patterns.empty())
            return;
        const auto found = match_symbols(*named.source, symbols, *named.files, asked, option, patterns);
        for (const symbol_id id : marks.ids())
            if ((found[id] != 0) == if_found)
                marks[id] |= flag;
    };
    mark("--focus", asked.filters.focus, focused, true);
    mark("--ignore", asked.filters.ignore, ignored, true);
    mark("--hide", asked.filters.hide, hidden, true);
    mark("--show", asked.filters.show, hidden, false);
    return marks;
}

std::string why_empty(const named_profile& named, const id_vector<symbol_id, symbol>& symbols,
                      const stack_filters& filters, const id_vector<symbol_id, u8>& marks) {
    std::string text =
        "no sample is left after --focus and --ignore; -l lists the names that they are matched against";
    if (std::ranges::none_of(marks, [](u8 mark) { return (mark & focused) != 0; }))
        for (const std::string& word : filters.focus)
            text += '\n' + matches_nothing(*named.source, symbols, *named.files, "--focus", word, true);
    return text;
}

} // namespace

named_samples select_samples(const named_profile& named, const id_vector<symbol_id, symbol>& symbols,
                             const query& asked) {
    const stack_filters& filters = asked.filters;
    const auto matches = mark_symbols(named, symbols, asked);
    const named_samples& every = named.samples;
    named_samples selected;

    struct filtered_stack {
        stack_id visible = no<stack_id>; // among the selected frames
        u8 matched = 0;                  // by any frame
    };
    id_vector<stack_id, filtered_stack> filtered(every.frames.size());
    const auto filtered_of = [&](stack_id id) {
        return id == no<stack_id> ? filtered_stack{} : filtered[id];
    };
    // Of a run the innermost frame stays, since it has the place of the sample or of the next call.
    const auto parent_of = [&](symbol_id own, stack_id visible) {
        const bool is_run =
            filters.collapses_recursion && visible != no<stack_id> && selected.of_frames[visible] == own;
        return is_run ? selected.frames[index_of(visible)].parent : visible;
    };
    for (const stack_id id : filtered.ids()) {
        named_frame entry = every.frame_at(id);
        if (entry.symbol == no<symbol_id>)
            continue;
        const filtered_stack outer = filtered_of(entry.at.parent);
        const u8 matched = matches[entry.symbol];
        entry.at.parent = parent_of(entry.symbol, outer.visible);
        filtered[id] = {(matched & hidden) != 0 ? outer.visible : selected.add_frame(entry),
                        static_cast<u8>(outer.matched | matched)};
    }

    std::vector<named_cell> leaves;
    for (size_t index = 0; index < every.slices.size(); ++index) {
        const slice& part = every.slices[index];
        leaves.clear();
        for (size_t at = 0; at < part.cells.size(); ++at) {
            named_frame leaf = every.cell_at(index, at);
            const filtered_stack outer = filtered_of(leaf.at.parent);
            const unsigned matched = outer.matched | matches[leaf.symbol];
            if ((matched & ignored) != 0 || (!filters.focus.empty() && (matched & focused) == 0))
                continue;
            leaf.at.parent = parent_of(leaf.symbol, outer.visible);
            if ((matches[leaf.symbol] & hidden) != 0)
                leaf = outer.visible == no<stack_id> ? named.hidden : selected.frame_at(outer.visible);
            leaf.at.offset = offset_to_name(*named.source, leaf.at);
            leaves.push_back({leaf, part.cells[at].value, part.cells[at].when});
        }
        selected.add_slices(part, leaves);
    }
    if (selected.slices.empty())
        throw nothing_selected(why_empty(named, symbols, filters, matches));
    selected.drop_unused_frames();
    return selected;
}

} // namespace opsift
