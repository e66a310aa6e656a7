#include "libpp/report/symbol_match.h"

#include "libpp/name/compact_names.h"
#include "libutil++/error.h"
#include "libutil++/nearest.h"
#include "libutil++/pattern.h"

#include <algorithm>
#include <deque>

namespace opsift {

id_vector<symbol_id, u8> match_symbols(const profile& samples, const id_vector<symbol_id, symbol>& symbols,
                                       const symbol_finder& files, const query& asked,
                                       std::string_view option, std::span<const std::string> patterns) {
    const auto other_name = [&](const symbol& entry) {
        if (entry.kind != symbol_kind::named)
            return std::string(no_symbols);
        return asked.demangle == demangling::normal ? compact_name(entry.name)
                                                    : compact_name(normal_name(samples, entry, files));
    };
    id_vector<symbol_id, u8> matches(symbols.size());
    parallel_ranges(asked.pool, patterns.empty() ? 0 : symbols.size(), 8192, [&](size_t begin, size_t end) {
        std::deque<pattern> sought; // its own, as glibc locks a pattern while it is in use
        for (const std::string& text : patterns)
            sought.emplace_back(option, text);
        const auto fits = [&](const std::string& name) {
            return std::ranges::any_of(sought, [&](const pattern& each) { return each.is_in(name); });
        };
        for (size_t at = begin; at < end; ++at) {
            const auto id = static_cast<symbol_id>(at);
            const std::string printed = frame_name(samples, symbols[id]);
            if (fits(printed))
                matches[id] = 1;
            else if (const std::string other = other_name(symbols[id]); other != printed)
                matches[id] = fits(other) ? 1 : 0;
        }
    });
    return matches;
}

std::string matches_nothing(const profile& samples, const id_vector<symbol_id, symbol>& symbols,
                            const symbol_finder& files, std::string_view option, std::string_view word,
                            bool is_pattern) {
    const bool has_details = !is_pattern && word.find_first_of("(<") != std::string_view::npos;
    std::vector<std::string> names;
    for (const symbol& entry : symbols)
        if (entry.kind == symbol_kind::named) {
            const std::string normal = normal_name(samples, entry, files);
            names.push_back(has_details ? normal : compact_name(normal));
        }
    return format_message("{}={} matches no symbol", option, word) + suggest_names(word, is_pattern, names);
}

} // namespace opsift
