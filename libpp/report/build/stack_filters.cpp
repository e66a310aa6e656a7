#include "libpp/model/profile_builder.h"
#include "libpp/name/frame_name.h"
#include "libpp/name/naming.h"
#include "libpp/name/printed_names.h"
#include "libpp/report/rewrite.h"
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

profile filter_stacks(const profile& samples, const stack_filters& filters, demangling mode,
                      symbol_finder& files, workers pool) {
    naming names = name_places(samples, identify_images(samples), files, pool);
    const auto printed_names = demangle_symbols(
        samples, names.symbols, std::vector<bool>(names.symbols.size(), true), mode, files, pool);
    const auto matches = match_symbols(samples, names.symbols, filters, pool);

    profile_builder builder = profile_builder::with_tables_of(samples);
    auto& stacks = builder.current().stacks;
    struct filtered_stack {
        stack_id visible = no<stack_id>;
        u8 matched = 0; // by any frame
    };
    id_vector<stack_id, filtered_stack> filtered(samples.stacks.size());
    const auto filtered_of = [&](stack_id id) {
        return id == no<stack_id> ? filtered_stack{} : filtered[id];
    };
    for (const stack_id id : samples.stacks.ids()) {
        if (names.of_frames[id] == no<symbol_id>)
            continue;
        frame entry = samples.stacks[id];
        const filtered_stack outer = filtered_of(entry.parent);
        const u8 matched = matches[names.of_frames[id]];
        entry.parent = outer.visible;
        filtered[id] = {(matched & hidden) != 0 ? outer.visible : stacks.add(entry),
                        static_cast<u8>(outer.matched | matched)};
    }

    const auto innermost_of = [&](stack_id id) {
        return id != no<stack_id> ? stacks[id]
                                  : frame{builder.add_name({.name = builder.add_string("(hidden)")}),
                                          builder.add_image({.name = std::string(unknown_image),
                                                             .offsets = addressing::named})};
    };
    for (size_t index = 0; index < samples.slices.size(); ++index) {
        const slice& part = samples.slices[index];
        for (size_t at = 0; at < part.cells.size(); ++at) {
            const cell& entry = part.cells[at];
            const filtered_stack outer = filtered_of(entry.callers);
            const u8 own = matches[names.of_slice(index)[at]];
            const unsigned matched = outer.matched | own;
            if ((matched & ignored) != 0 || (!filters.focus.empty() && (matched & focused) == 0))
                continue;
            const frame leaf = (own & hidden) != 0 ? innermost_of(outer.visible)
                                                   : frame{entry.offset, part.key.image, outer.visible};
            slice_key key = part.key;
            key.image = leaf.image;
            builder.add_cell(builder.add_slice(key, false, part.counter),
                             {offset_to_name(builder.current(), leaf), entry.value, leaf.parent});
        }
    }
    return std::move(builder).finish();
}

} // namespace opsift
