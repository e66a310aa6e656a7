#include "libpp/compare/stable_names.h"

#include "libutil++/clone_suffix.h"

#include <algorithm>

namespace opsift {
namespace {

constexpr size_t nowhere = std::string_view::npos;
constexpr std::string_view digits = "0123456789";

bool is_made_of(std::string_view text, std::string_view letters) {
    return !text.empty() && text.find_first_not_of(letters) == nowhere;
}

bool is_hash(std::string_view text, size_t least_digits) {
    return text.size() >= least_digits && text.size() <= 16 && is_made_of(text, "0123456789abcdef");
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

// How many of the first bytes are a serial number, or an address, with the sign before it: "$12",
// "/0x00007f".
size_t serial_length(std::string_view text) {
    if (text.size() < 2 || std::string_view("$/._+").find(text[0]) == nowhere)
        return 0;
    const bool is_hex = text.substr(1).starts_with("0x");
    const size_t start = is_hex ? 3 : 1;
    const size_t end =
        std::min(text.find_first_not_of(is_hex ? "0123456789abcdef" : "0123456789", start), text.size());
    return end > start ? end : 0;
}

// The JVM numbers the classes that it makes in the order in which they are needed, and javac the lambdas of a
// class in the order of the source: Shop$$Lambda$14/0x0000000800c01000.apply, Shop.lambda$price$3, $Proxy12.
std::string without_jvm_serials(std::string name) {
    if (name.find('$') == nowhere && name.find("Accessor") == nowhere)
        return name;
    for (const std::string_view mark : {"$$Lambda", "LambdaForm$MH", "LambdaForm$DMH", "LambdaForm$BMH"})
        for (size_t at = name.find(mark); at != nowhere; at = name.find(mark, at + 1))
            while (const size_t length = serial_length(std::string_view(name).substr(at + mark.size())))
                name.erase(at + mark.size(), length);
    for (const std::string_view mark : {"$Proxy", "GeneratedMethodAccessor", "GeneratedConstructorAccessor"})
        if (const size_t at = name.find(mark); at != nowhere)
            name.erase(at + mark.size(), name.find_first_not_of(digits, at + mark.size()) - at - mark.size());
    if (const size_t lambda = name.find("lambda$"); lambda != nowhere) {
        const size_t end = std::min(name.find_first_of("( ", lambda), name.size());
        const size_t number = name.rfind('$', end);
        name.erase(number, serial_length(std::string_view(name).substr(number, end - number)));
    }
    return name;
}

// Runtimes put where a function stands into its name: "JS:*fib /app/app.js:2:13", "fib (app.py:12)".
std::string without_script_line(std::string_view name) {
    const std::string_view closing = name.ends_with(')') ? ")" : "";
    std::string_view rest = name.substr(0, name.size() - closing.size());
    for (int part = 0; part < 2; ++part)
        if (const size_t colon = rest.rfind(':');
            colon != nowhere && is_made_of(rest.substr(colon + 1), digits))
            rest = rest.substr(0, colon);
    // A function must come before the file: a caller that is known only as "vadd.cpp:40" keeps its line.
    const bool is_place = rest.find_first_of(" :(@") != nowhere && !rest.ends_with(':');
    return is_place ? std::string(rest).append(closing) : std::string(name);
}

} // namespace

std::string stable_symbol_name(std::string_view name) {
    const std::string_view bare = without_suffixes(without_clones(name));
    return bare.empty() ? std::string(name)
                        : without_script_line(without_jvm_serials(without_rust_hashes(bare)));
}

} // namespace opsift
