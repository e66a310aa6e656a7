// What each line of perf script's text is. That depends on the file's layout but never on the lines around
// it, so that any thread can find where a sample starts.
#pragma once

#include "libpp/read/printed/sample_line.h"

#include <optional>
#include <string_view>

namespace opsift::script {

enum class layout_kind : u8 {
    timed,
    untimed,     // samples start with a line that has an event
    titled,      // call chains, each under a line that has neither time nor event
    bare,        // a location is a sample
    bare_chains, // a run of locations is a sample
};

struct layout {
    layout_kind kind = layout_kind::timed;
    u64 first_time = 0;
};

// Goes by the first samples. Nothing if `lines` has only comments and records.
std::optional<layout> find_layout(std::string_view lines);

enum class line_kind : u8 {
    blank,
    comment,
    sample,
    record,
    frame,
    source,   // what -F +srcline adds to a location
    trailer,  // what other fields print after a call chain
    addition, // what other fields add to a sample on lines of their own
    indented, // fits only as the rest of a record
    unknown,
};

// Fills `fields` for a sample or a record.
line_kind classify(std::string_view line, layout_kind kind, sample_line& fields);

// Whether a line that starts with # is the sample of a thread so named.
bool is_sample_with_hash(std::string_view line);

// A frame exactly as perf prints it. Nearly every line of a file with call chains is one, so this is quick.
bool is_plain_frame(std::string_view line);

// The length of the whole samples that `lines` starts with.
size_t whole_samples(std::string_view lines, layout_kind kind);

} // namespace opsift::script
