// Turns a chunk of a raw dump into records, which borrow its text.
#pragma once

#include "libpp/read/printed/printed_records.h"
#include "libpp/read/recording/sample_counter.h"
#include "libpp/read/text/lines.h"

#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace opsift::dump {

// Some elements of one of a chunk's arrays.
struct part {
    size_t start = 0;
    size_t size = 0;

    template <class Array>
    auto of(const Array& whole) const {
        return std::span(whole).subspan(start, size);
    }
};

// A sample as perf script prints it a second time: once for each event of a group.
struct script_line {
    std::string_view event;
    std::optional<u64> period;
};

struct dumped_sample {
    perf::sample taken;    // without its views
    perf::user_state user; // the same
    u64 id = 0;
    bool reads_counters = false;
    bool is_wait = false;
    // Of the words.
    part chain;
    part call_sites;
    part registers;
    part totals; // an id and a value for each counter
    part stack;  // of the stacks
    part lines;
};

// The user half of some chains. perf script puts off the lines of their samples until here.
struct dumped_half {
    u64 cookie = 0;
    part chain;
    part lines;
};

struct dumped_loss {
    u64 id = 0;
    script::losses lost;
};

struct closing_name {
    std::string_view event;
};
struct closing_count {
    u64 samples = 0;
};

enum class milestone : u8 { end_of_round, end_of_start_up };

using dumped_record = std::variant<script::printed_record, dumped_sample, dumped_half, dumped_loss,
                                   closing_name, closing_count, milestone>;

struct dumped_chunk {
    std::vector<dumped_record> records;
    std::vector<u64> words;
    std::string stacks;
    std::vector<script_line> lines;
    perf::extent times;
    std::vector<std::string_view> first_lines; // of the records, if an excerpt is asked for
};

// Whether only a raw dump has such a line.
bool is_dump_line(std::string_view line);

// How much of the text holds whole records, as for text::chunk_parser::cut.
size_t whole_records(std::string_view lines);

// Throws text::bad_line.
dumped_chunk parse_chunk(text::line_cursor& lines, const read_request& request);

} // namespace opsift::dump
