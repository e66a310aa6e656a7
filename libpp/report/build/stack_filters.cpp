// --focus, --ignore and --hide.
#include "libpp/report/build/passes.h"
#include "libutil++/error.h"
#include "libutil++/pattern.h"

namespace opsift {
namespace {

enum match : u8 { focused = 1, ignored = 2, hidden = 4 };

id_vector<symbol_id, u8> match_symbols(const profile& samples, const id_vector<symbol_id, symbol>& symbols,
                                       const stack_filters& filters, workers pool) {
    id_vector<symbol_id, u8> matches(symbols.size());
    const auto mark = [&](std::string_view option, const std::string& text, match flag) {
        parallel_ranges(pool, symbols.size(), 8192, [&](size_t begin, size_t end) {
            const pattern sought(option, text); // glibc locks a pattern while it is in use
            for (size_t at = begin; at < end; ++at) {
                const symbol& entry = symbols[static_cast<symbol_id>(at)];
                if (sought.is_in(frame_name(samples, entry)) ||
                    (entry.kind != symbol_kind::named && sought.is_in(std::string(no_symbols))))
                    matches[static_cast<symbol_id>(at)] |= flag;
            }
        });
    };
    for (const std::string& text : filters.focus)
        mark("--focus", text, focused);
    for (const std::string& text : filters.ignore)
        mark("--ignore", text, ignored);
    for (const std::string& text : filters.hide)
        mark("--hide", text, hidden);
    return matches;
}

} // namespace

named_samples select_samples(const named_profile& named, const id_vector<symbol_id, symbol>& symbols,
                             const stack_filters& filters, workers pool) {
    const auto matches = match_symbols(*named.source, symbols, filters, pool);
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
    for (const stack_id id : filtered.ids()) {
        named_frame entry = every.frame_at(id);
        if (entry.symbol == no<symbol_id>)
            continue;
        const filtered_stack outer = filtered_of(entry.at.parent);
        const u8 matched = matches[entry.symbol];
        entry.at.parent = outer.visible;
        filtered[id] = {(matched & hidden) != 0 ? outer.visible : selected.add_frame(entry),
                        static_cast<u8>(outer.matched | matched)};
    }

    std::vector<std::pair<named_frame, cost>> leaves;
    for (size_t index = 0; index < every.slices.size(); ++index) {
        const slice& part = every.slices[index];
        leaves.clear();
        for (size_t at = 0; at < part.cells.size(); ++at) {
            named_frame leaf = every.cell_at(index, at);
            const filtered_stack outer = filtered_of(leaf.at.parent);
            const unsigned matched = outer.matched | matches[leaf.symbol];
            if ((matched & ignored) != 0 || (!filters.focus.empty() && (matched & focused) == 0))
                continue;
            leaf.at.parent = outer.visible;
            if ((matches[leaf.symbol] & hidden) != 0)
                leaf = outer.visible == no<stack_id> ? named.hidden : selected.frame_at(outer.visible);
            leaf.at.offset = offset_to_name(*named.source, leaf.at);
            leaves.emplace_back(leaf, part.cells[at].value);
        }
        selected.add_slices(part, leaves);
    }
    if (selected.slices.empty())
        throw nothing_selected(
            "no sample is left after --focus and --ignore; -l lists the names that they are matched against");
    selected.drop_unused_frames();
    return selected;
}

} // namespace opsift
