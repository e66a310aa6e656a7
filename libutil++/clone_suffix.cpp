#include "libutil++/clone_suffix.h"

#include "libutil++/strings.h"

namespace opsift {
namespace {

struct suffix {
    std::string_view kind; // without its number; empty if there is none
    size_t length = 0;
};

// GCC's and LLVM's. In Go and Java any word may follow a dot, so most count only with their number.
suffix last_suffix(std::string_view symbol) {
    const size_t dot = symbol.rfind('.');
    if (dot == std::string_view::npos)
        return {};
    const std::string_view last = symbol.substr(dot);
    if (is_among(last, {".cold", ".localalias"}))
        return {last, last.size()};
    // Some versions of LLVM write the number in upper-case hex.
    if (last.size() > 1 && last.find_first_not_of("0123456789ABCDEF", 1) == std::string_view::npos)
        for (const std::string_view kind : {".isra", ".constprop", ".part", ".cold", ".lto_priv", ".clone",
                                            ".specialized", ".__part", ".__uniq", ".llvm", ".localalias"})
            if (symbol.substr(0, dot).ends_with(kind))
                return {kind, kind.size() + last.size()};
    return {};
}

} // namespace

std::string_view without_suffixes(std::string_view symbol, std::string_view kept) {
    for (suffix last; (last = last_suffix(symbol)).length != 0 && last.kind != kept;)
        symbol.remove_suffix(last.length);
    return symbol;
}

bool is_part_of_function(std::string_view symbol) {
    for (suffix last; (last = last_suffix(symbol)).length != 0; symbol.remove_suffix(last.length))
        if (is_among(last.kind, {".cold", ".part", ".__part"}))
            return true;
    return false;
}

} // namespace opsift
