// The lines of a piece of text that is in memory.
#pragma once

#include "libutil++/error.h"
#include "libutil++/words.h"

#include <string_view>
#include <vector>

namespace opsift::text {

// Thrown for the line that a line_cursor gave last; read_chunks() adds the file and the line's number.
class bad_line : public error {
public:
    using error::error;
};

[[noreturn]] void fail_at(std::string_view file, u64 line, std::string_view reason);

// A short stretch of input in quotes, safe to show on a terminal.
std::string quoted(std::string_view bytes);

// Lines come without their CR, LF and trailing blanks.
class line_cursor {
public:
    explicit line_cursor(std::string_view lines) : rest_(lines) {}

    bool next(std::string_view& line) {
        if (rest_.empty())
            return false;
        const size_t size = std::min(rest_.find('\n'), rest_.size());
        line = trim_back({rest_.data(), size});
        rest_.remove_prefix(std::min(size + 1, rest_.size()));
        ++count_;
        return true;
    }

    u64 count() const { return count_; } // of the lines given so far

private:
    std::string_view rest_;
    u64 count_ = 0;
};

// Removes the last line from text that ends in a newline.
inline std::string_view take_last_line(std::string_view& lines) {
    if (lines.empty())
        return lines;
    const size_t start = lines.size() < 2 ? 0 : lines.rfind('\n', lines.size() - 2) + 1;
    const std::string_view line = lines.substr(start, lines.size() - 1 - start);
    lines = lines.substr(0, start);
    return trim_back(line);
}

// The number of the first line that is neither blank nor a comment; 0 if there is none.
u64 first_content_line(std::string_view head);

// Throws if lines end in CR alone, as such a file would pass for a single line with a very long name.
void check_line_endings(std::string_view file, std::string_view head);

// Whether it has nothing but hexadecimal digits and blanks.
bool is_hex_words(std::string_view line);

// "# text" or "####". Any other line that starts so may start with a name such as "#1".
inline bool is_plain_comment(std::string_view line) {
    return line.starts_with('#') && (line.size() == 1 || is_blank(line[1]) || line[1] == '#');
}

// The first lines that are neither blank nor comments, by which a format is told. None if they are not text.
// A line that starts with # is a comment unless `is_content` says otherwise.
std::vector<std::string_view> opening_lines(std::string_view head,
                                            bool (*is_content)(std::string_view) = nullptr);

} // namespace opsift::text
