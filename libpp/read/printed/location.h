// A place in the code as perf prints it: "401125 churn+0x1f (/opt/demo/bin/tally)".
#pragma once

#include "libutil++/ids.h"

#include <string_view>

namespace opsift::script {

// perf prints a blank or a tab, and then an address in 16 columns.
inline constexpr size_t address_columns = 17;

struct location {
    u64 address = 0;
    std::string_view symbol; // empty for [unknown]
    std::string_view image;
    std::string_view file;
    u64 line = 0;
    bool has_symbol = false; // one was printed, even if it is [unknown]
    bool is_inlined = false;
};

bool is_address(std::string_view word);

// Whether the last thing in `text` is a path or a bracketed name in parentheses.
bool ends_in_image(std::string_view text);

// Past the first image in `text`; npos if it has none.
size_t find_image_end(std::string_view text);

// Whether the line has the shape of those that -F +srcline adds. Its first word may pass for an address.
bool is_source_line(std::string_view line);

// Where the blanks start that pad the first address to its columns; npos if no address is so padded.
size_t find_padded_address(std::string_view text);

// `text` starts with a location. With -F +addr that is of data, and the code's is the last. Of a
// branch it is the source. It must be without_later_fields().
std::string_view last_location(std::string_view text);

// `text` starts with an address. It may run on to the line that -F +srcline adds.
location parse_location(std::string_view text);

} // namespace opsift::script
