// What source and assembly listings share: the banner, and lines with their samples in the margin.
#pragma once

#include "libpp/report/report.h"
#include "libutil++/text_buffer.h"

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opsift {

struct listing_options {
    std::string command_line;               // each word followed by a space
    std::vector<std::string> header;        // lines that describe the recording and the classes
    std::vector<std::string> column_titles; // one a class
    std::optional<u32> context;             // show only sampled lines, and this many around them
    // With a context, it gives the names in objdump's lines as they are to be printed.
    std::function<std::string(std::string_view)> demangle;
    workers pool;
};

// As in a report: in class order, with no entry for a class that has nothing.
using cost_list = std::span<const class_cost>;

// A report with inclusive costs has a second column for each class. Those follow all the first, and in a
// cost_list they are further classes.
inline class_id inclusive_column(const report& samples, class_id of) {
    return static_cast<class_id>(samples.classes.size() + index_of(of));
}

inline class_id class_of_column(const report& samples, class_id column) {
    return static_cast<class_id>(index_of(column) % samples.classes.size());
}

void add_costs(std::vector<class_cost>& sum, cost_list more);

// `purpose` has the lines below "Interpretation of command line".
void write_banner(const listing_options& options, std::span<const std::string> purpose, text_buffer& out);

// A count and a percentage for each column. Without a context, a long count runs into the cell before it, as
// in OProfile.
void write_cells(const report& samples, cost_list costs, const listing_options& options, text_buffer& out);

// Writes lines behind their margins. With a context, it leaves out those that are far from any sample.
// It borrows its arguments.
class listing {
public:
    // With a context, `is_numbered` adds a column of line numbers.
    listing(const report& samples, const listing_options& options, bool is_numbered, text_buffer& out);

    // With a context, the titles of the columns; without, nothing.
    void write_titles();

    // `note` follows the text, and is shown even if the line is left out.
    void add(cost_list costs, std::string_view text, std::string_view note = {}, u32 number = 0);

    // Takes lines that have no samples from the front of `text`, up to the one before line `end`. Both `last`
    // and the result are the number of the last line that has been added.
    u32 add_plain(std::string_view& text, u32 last, u32 end);

    // Appends the comment that gives the totals of the symbols that start on one line.
    void write_note(std::span<const row* const> symbols, text_buffer& note);

    // Says that lines were left out before the next one, and that no context reaches across.
    void skip();

    // Ends a stretch of lines; the next one starts without a mark for what was left out.
    void end_stretch();

private:
    struct held_line {
        std::string text;
        std::string note;
        u32 number;
    };

    void write(cost_list costs, std::string_view text, std::string_view note, u32 number);
    void write_gap(std::string_view note);
    void write_costs_of(const row& entry, text_buffer& note) const;
    void drop_held_beyond(size_t count);

    const report& samples_;
    size_t columns_;
    std::optional<u32> context_;
    std::span<const std::string> titles_;
    bool is_numbered_;
    text_buffer& out_;
    std::vector<class_cost> note_total_; // kept for its memory

    std::deque<held_line> held_; // the last lines without samples, which are shown if a sampled one follows
    u32 owed_ = 0;               // lines to show after the last sampled one
    bool has_gap_ = false;       // lines were left out, and no mark says so yet
    bool is_in_gap_ = false;     // the last line written is such a mark
};

} // namespace opsift
