// The way from a request to a report, which all the programs share: choose the inputs, read and select, name,
// build. A program that needs no report stops earlier.
#pragma once

#include "libpp/driver/tools.h"
#include "libpp/image/image_library.h"
#include "libpp/read/readers.h"
#include "libpp/report/build/build_report.h"
#include "libpp/spec/counter_list.h"

#include <chrono>
#include <map>
#include <unordered_map>

namespace opsift {

struct chosen_inputs {
    profile_spec spec; // without the words that name profiles
    std::vector<found_input> places;
    word_list filters; // the words of the specification that select samples

    bool has_session() const { return std::ranges::any_of(places, &found_input::is_session); }
};

// A report, and the profile that it borrows.
struct analysis {
    named_profile named;
    report built;
};

// Borrows the request and the surroundings, and owns the binaries that reports borrow.
class tool_run {
public:
    // Without any input given, "Using DIR/samples/ for ..." ends in `default_notice`, unless that is empty.
    tool_run(request& given, const surroundings& around, std::string default_notice = "");

    // Those of --input, --session-dir and the specification, or else the default.
    chosen_inputs choose_inputs(const word_list& words);
    chosen_inputs choose_inputs(); // for a program that compares nothing, so it throws for `{ } { }`

    // The words and options that select samples, after those that selected what an archive holds.
    word_list filters_in_force(const chosen_inputs& inputs) const;

    // These say what the options do, to each stage.
    read_request reading(bool wants_stacks);
    query query_for(part_set parts) const;
    screen display() const;
    format_options layout() const; // all but the header and the warnings

    // Reads and selects.
    profile read(const chosen_inputs& inputs, const read_request& how, const sum_options& merged = {});

    // The same for a program that converts a profile. It warns of options that have had no effect.
    profile read_to_convert(const chosen_inputs& inputs, const read_request& how);

    // Reads what the query needs, and names it.
    named_profile read_named(const chosen_inputs& inputs, const query& asked,
                             const output_format& format = default_format());

    // And builds the report.
    analysis analyse(const chosen_inputs& inputs, const query& asked,
                     const output_format& format = default_format());

    const request& given() const { return given_; }
    const surroundings& around() const { return around_; }
    const std::vector<found_input>& places_read() const { return places_read_; }
    image_library& images() { return images_; }
    diagnostics& messages() { return messages_; }
    workers pool() const { return pool_; }

    // With --verbose, says what has been done and when.
    void log(std::string_view done) const;

private:
    found_input default_input() const;
    void make_compact_names(const report& built);

    request& given_;
    const surroundings& around_;
    diagnostics& messages_;
    std::string default_notice_;
    workers pool_;
    image_library images_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::vector<found_input> places_read_;
    std::optional<counter_list> counters_;     // of --events-from, which may be a pipe and so is read once
    std::map<std::string, size_t> idle_sides_; // of each filter, in how many it has matched nothing
    std::unordered_map<std::string, std::string> compact_names_; // by printed name, for the screen
};

// The body of opreport --baseline. Returns the exit status: 3 if the gate fails.
int compare_with_baseline(request& given, tool_run& steps);

// The body of opreport --threads.
void report_threads(tool_run& steps, const chosen_inputs& inputs, const output_format& format);

// The body of opreport with a format that has write_code.
void write_for_compiler(tool_run& steps, const chosen_inputs& inputs, const output_format& format);

bool names_time_event(const profile_spec& spec);

// Whether a page keeps times. Several inputs have each its own clock, and a fleet's would not fit in memory.
bool may_have_timeline(const chosen_inputs& inputs);

// Throws if an input has no stacks. `what` is the option that needs them.
void require_stacks(const profile& samples, std::string_view what);

} // namespace opsift
