// Rust's older names as a C++ demangler leaves them, which is how perf and others may print them:
// _$LT$tool..Grid$u20$as$u20$core..ops..Drop$GT$::drop::h0123456789abcdef.
#include "libpp/image/demangle/forms.h"
#include "libutil++/strings.h"
#include "libutil++/words.h"

#include <utility>

namespace opsift {
namespace {

constexpr std::pair<std::string_view, char> escapes[] = {{"SP", '@'}, {"BP", '*'}, {"RF", '&'}, {"LT", '<'},
                                                         {"GT", '>'}, {"LP", '('}, {"RP", ')'}, {"C", ','}};

// Of what stands between two dollar signs. Only printable ASCII, as in libiberty.
std::optional<char> unescaped(std::string_view code) {
    for (const auto& [name, letter] : escapes)
        if (code == name)
            return letter;
    const std::optional<u8> number =
        code.starts_with('u') ? parse_number<u8>(code.substr(1), 16) : std::nullopt;
    return number && *number >= ' ' && *number <= '~' ? std::optional(static_cast<char>(*number))
                                                      : std::nullopt;
}

// Without the hash, and what LLVM may have put after that.
std::string_view without_hash(std::string_view name) {
    const size_t last = name.rfind(':');
    if (last == std::string_view::npos || last == 0 || name[last - 1] != ':')
        return name;
    const std::string_view word = name.substr(last + 1);
    return is_rust_hash(word.substr(0, word.find(".llvm."))) ? name.substr(0, last - 1) : name;
}

bool append_unescaped(std::string_view path, std::string& printed) {
    for (bool starts_word = true; !path.empty();) {
        // A word may not start with an escape.
        if (std::exchange(starts_word, false) && path.starts_with("_$"))
            path.remove_prefix(1);
        if (text::skip(path, "::")) {
            printed += "::";
            starts_word = true;
        } else if (text::skip(path, "..")) {
            printed += "::";
        } else if (text::skip(path, "$")) {
            const size_t end = path.find('$');
            const std::optional<char> letter = unescaped(path.substr(0, end));
            if (end == std::string_view::npos || !letter)
                return false;
            printed += *letter;
            path.remove_prefix(end + 1);
        } else {
            printed += path.front();
            path.remove_prefix(1);
        }
    }
    return true;
}

} // namespace

bool append_half_demangled(std::string_view name, std::string& printed) {
    const std::string_view path = without_hash(name);
    if (path.size() == name.size() &&
        (name.find('$') == std::string_view::npos || name.find("::") == std::string_view::npos))
        return false;
    const size_t start = printed.size();
    if (append_unescaped(path, printed))
        return true;
    printed.resize(start);
    return false;
}

} // namespace opsift
