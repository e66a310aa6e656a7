// Writes elements through libxml2, one a line, into a text buffer that the caller may append to in between.
#pragma once

#include "libutil++/text_buffer.h"

#include <string>

struct _xmlTextWriter;

namespace opsift {

// One thread a writer, and the first must be made before other threads make theirs.
class xml_writer {
public:
    explicit xml_writer(text_buffer& text);
    xml_writer(const xml_writer&) = delete;
    xml_writer& operator=(const xml_writer&) = delete;
    ~xml_writer();

    void declaration();

    // Starts an element. Its attributes follow, and then open() or close().
    xml_writer& start(const char* name);
    // Bytes that XML cannot hold become U+FFFD: libxml2 would pass them on.
    xml_writer& attribute(const char* name, std::string_view value);
    xml_writer& attribute(const char* name, u64 value);

    // Ends the start tag; content may then be appended to the buffer.
    void open();
    // Ends the innermost element.
    void close();

private:
    _xmlTextWriter* writer_;
    std::string value_;
};

} // namespace opsift
