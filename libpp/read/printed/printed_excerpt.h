// The excerpt of text that perf printed, a script or a dump: the lines of the samples and records that are
// kept. A reader gives it the lines that it has a use for, in their order.
#pragma once

#include "libpp/read/excerpt/spool.h"
#include "libpp/read/printed/printed_records.h"
#include "libpp/read/recording/sample_selection.h"

#include <span>
#include <string>

namespace opsift::script {

// Appends the line and a newline, without the values of registers that -F +iregs and +uregs print.
void append_without_registers(std::string& text, std::string_view line);

class printed_excerpt {
public:
    // Borrows both. `head` is the start of the input.
    printed_excerpt(const excerpt_request& asked, perf::recording& run, std::string_view head);

    void add_text(std::string_view lines) { pieces_.add(tag_of(perf::piece_kind::wanted), lines); }

    // Once the recording has had the record. `pid` is whose it is, if that was printed.
    void add_record(std::string_view lines, const printed_record& record, i32 pid = all);

    std::span<const u64> chain_of(const perf::sample& taken) { return selection_.chain_of(taken); }

    // One that the recording places. Returns its key.
    u32 add_sample(std::string_view lines, const perf::sample& taken);
    // Lines that are kept if the samples of that key are.
    void add_for_key(std::string_view lines, u32 key) {
        pieces_.add(tag_of(perf::piece_kind::for_key, key), lines);
    }

    // One that came with its names.
    void add_named_sample(std::string_view lines, i32 pid, std::optional<u64> time, bool is_wanted);

    // `events` are by the numbers that samples had. A sample of each is followed by
    // that one of the `endings`, if there are any. See sample_selection::decide for `is_comm_app`.
    excerpt_facts finish(const input& whole, std::span<const event> events, bool is_comm_app,
                         std::span<const std::string> endings = {});

private:
    const excerpt_request& asked_;
    perf::sample_selection selection_;
    spool pieces_;
    first_times times_;
    std::vector<u64> first_times_of_keys_;
};

} // namespace opsift::script
