#include "libpp/report/stable_names.h"

#include "libpp/model/image_names.h"
#include "libpp/report/frame_name.h"
#include "libutil++/strings.h"

#include <algorithm>

namespace opsift {
namespace {

constexpr size_t nowhere = std::string_view::npos;

// GCC's and LLVM's. In Go and Java any word may follow a dot, so most count only with their number.
constexpr std::string_view numbered_suffixes[] = {".isra",     ".constprop", ".part",        ".cold",
                                                  ".lto_priv", ".clone",     ".specialized", ".__part",
                                                  ".__uniq",   ".llvm",      ".localalias"};
constexpr std::string_view bare_suffixes[] = {".cold", ".localalias"};

bool is_made_of(std::string_view text, std::string_view letters) {
    return !text.empty() && text.find_first_not_of(letters) == nowhere;
}

bool is_hash(std::string_view text, size_t least_digits) {
    return text.size() >= least_digits && text.size() <= 16 && is_made_of(text, "0123456789abcdef");
}

// How long the suffix at the end of `name` is; 0 if there is none.
size_t suffix_length(std::string_view name) {
    const size_t dot = name.rfind('.');
    if (dot == nowhere)
        return 0;
    if (std::ranges::count(bare_suffixes, name.substr(dot)) != 0)
        return name.size() - dot;
    // Some versions of LLVM write the number in upper-case hex.
    if (is_made_of(name.substr(dot + 1), "0123456789ABCDEF"))
        for (const std::string_view suffix : numbered_suffixes)
            if (name.substr(0, dot).ends_with(suffix))
                return name.size() - dot + suffix.size();
    return 0;
}

std::string_view without_suffixes(std::string_view name) {
    while (const size_t length = suffix_length(name))
        name.remove_suffix(length);
    return name;
}

// Demanglers write suffixes as "f() [clone .isra.0]" or "f() (.isra.0)".
std::string_view without_clones(std::string_view name) {
    while (name.ends_with(']') || name.ends_with(')')) {
        const std::string_view opening = name.ends_with(']') ? " [clone " : " (";
        const size_t start = name.rfind(opening);
        if (start == nowhere)
            break;
        const std::string_view inside = name.substr(0, name.size() - 1).substr(start + opening.size());
        if (inside.empty() || !without_suffixes(inside).empty())
            break;
        name = name.substr(0, start);
    }
    return name;
}

// "f::h0123456789abcdef" of the older mangling, and "crate[0123456789abcdef]::f" of the newer.
std::string without_rust_hashes(std::string_view name) {
    if (const size_t last = name.rfind("::h"); last != nowhere && is_hash(name.substr(last + 3), 16))
        name = name.substr(0, last);
    std::string kept;
    for (size_t close = 0; (close = name.find("]::")) != nowhere; name.remove_prefix(close + 1)) {
        const size_t open = name.rfind('[', close);
        const bool is_crate = open != nowhere && is_hash(name.substr(open + 1, close - open - 1), 8);
        kept += name.substr(0, is_crate ? open : close + 1);
    }
    return kept += name;
}

} // namespace

std::string stable_symbol_name(std::string_view name) {
    const std::string_view bare = without_suffixes(without_clones(name));
    return bare.empty() ? std::string(name) : without_rust_hashes(bare);
}

std::string_view stable_image_name(std::string_view path) {
    const std::string_view name = program_name(path.substr(0, path.find(" (tgid:")));
    return is_jit_file(name) ? "[jit]" : name;
}

std::string with_unit_mask(std::string_view event, u32 mask) {
    return std::string(event) + " (unit mask " + std::to_string(mask) + ')';
}

std::string stable_event_name(std::string_view name) {
    if (const auto words = split(name, ':'); words.size() == 3 && parse_number(words[1]))
        if (const std::optional<u32> mask = parse_number<u32>(words[2]))
            return with_unit_mask(words[0], *mask);
    const std::vector<std::string_view> parts = split(name, '/');
    if (parts.size() != 3)
        return std::string(name);
    std::vector<std::string> terms;
    for (const std::string_view term : split(parts[1], ','))
        if (!term.starts_with("period=") && !term.starts_with("freq="))
            terms.emplace_back(term);
    const std::string modifiers(parts[2]);
    if (terms.empty())
        return std::string(parts[0]) + (modifiers.empty() || modifiers.starts_with(':') ? "" : ":") +
               modifiers;
    return std::string(parts[0]) + '/' + join(terms, ",") + '/' + modifiers;
}

} // namespace opsift
