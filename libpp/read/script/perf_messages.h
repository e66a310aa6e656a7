// What perf says among the samples: decoders' errors on standard output, and with 2>&1 its warnings. Standard
// output is written in blocks, so a warning can land in the middle of a line.
#pragma once

#include "libpp/read/text/lines.h"

#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

namespace opsift::script {

// Whether the line is one of perf's messages, or ends in one.
bool ends_in_message(std::string_view line);

struct removed_messages {
    std::vector<std::string_view> losses; // those that say that samples are missing
    std::forward_list<std::string> mended_lines;
};

// The lines as they would be without the messages. Only those that are known to the word are taken out.
class message_filter {
public:
    // Borrows both.
    message_filter(text::line_cursor& lines, removed_messages& removed) : lines_(lines), removed_(removed) {}

    // Throws bad_line if a message has cut a line in a way that cannot be undone.
    bool next(std::string_view& line) {
        is_mended_ = false;
        // Most lines end in an image, and no message does.
        return lines_.next(line) && (line.empty() || line.back() == ')' || pass_messages(line));
    }

    // Whether the last line is among the mended ones, and so no part of the text.
    bool is_mended() const { return is_mended_; }

private:
    bool pass_messages(std::string_view& line);

    text::line_cursor& lines_;
    removed_messages& removed_;
    bool is_mended_ = false;
};

} // namespace opsift::script
