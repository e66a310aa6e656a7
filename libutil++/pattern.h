// A POSIX extended regular expression, sought anywhere in a text in time that follows the text's length.
#pragma once

#include <regex.h>

#include <string>
#include <string_view>

namespace opsift {

// One thread a pattern: glibc locks it while it is in use.
class pattern {
public:
    // Throws if `text` is none; `option` is for the message. With `is_whole`, it must match all of a text.
    pattern(std::string_view option, const std::string& text, bool is_whole = false,
            bool ignores_case = false);
    pattern(const pattern&) = delete;
    pattern& operator=(const pattern&) = delete;
    ~pattern();

    bool is_in(const std::string& text) const;

private:
    regex_t compiled_{};
};

} // namespace opsift
