#include "libutil++/pattern.h"

#include "libutil++/error.h"

#include <array>
#include <new>

namespace opsift {
namespace {

constexpr int syntax = REG_EXTENDED | REG_NOSUB;

bool compiles(const std::string& text) {
    regex_t compiled{};
    if (::regcomp(&compiled, text.c_str(), syntax) != 0)
        return false;
    ::regfree(&compiled);
    return true;
}

// regexec starts anew at every position, which is quadratic once a repetition can run to the end of the text.
// Anchored, it makes one pass. That is slower for a plain word, though, and the group would renumber
// back-references and take a lone ')' for its end.
std::string in_one_pass(const std::string& text) {
    bool has_reference = false;
    for (size_t at = text.find('\\'); at != std::string::npos && at + 1 < text.size();
         at = text.find('\\', at + 2))
        has_reference |= text[at + 1] >= '1' && text[at + 1] <= '9';
    const bool is_slow = text.find_first_of("*+{") != std::string::npos;
    return is_slow && !has_reference && compiles(text) && !compiles('(' + text) ? "^.*(" + text + ')' : text;
}

} // namespace

pattern::pattern(std::string_view option, const std::string& text, bool is_whole, bool ignores_case) {
    const std::string sought = is_whole ? "^(" + text + ")$" : in_one_pass(text);
    const int problem = ::regcomp(&compiled_, sought.c_str(), syntax | (ignores_case ? REG_ICASE : 0));
    if (problem == REG_ESPACE)
        throw std::bad_alloc();
    if (problem != 0) {
        std::array<char, 128> reason{};
        ::regerror(problem, &compiled_, reason.data(), reason.size());
        fail("{}={}: {}", option, text, reason.data());
    }
}

pattern::~pattern() {
    ::regfree(&compiled_);
}

bool pattern::is_in(const std::string& text) const {
    const int result = ::regexec(&compiled_, text.c_str(), 0, nullptr, 0);
    if (result == REG_ESPACE)
        throw std::bad_alloc();
    return result == 0;
}

} // namespace opsift
