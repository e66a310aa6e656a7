// perf's records as it prints them, in raw dumps and for --show-mmap-events and its kin.
#pragma once

#include "libpp/read/recording/process/records.h"
#include "libutil++/diagnostics.h"

#include <optional>
#include <string_view>
#include <variant>

namespace opsift::script {

// Lost records and lost samples. perf 6.1 and later repeat the first count in the second.
struct losses {
    u64 records = 0;
    u64 samples = 0;

    losses& operator+=(const losses& other) {
        records += other.records;
        samples += other.samples;
        return *this;
    }
    u64 total() const { return records > samples ? records : samples; }
};

void warn_of(const losses& lost, std::string_view input_name, diagnostics& messages);

// Borrows the text. The first alternative is a record of no use to us.
using printed_record = std::variant<std::monostate, perf::mapping_record, perf::comm_record,
                                    perf::fork_record, perf::kernel_symbol_record, losses>;

// `text` starts with "PERF_RECORD_". `time` is the record's, if one was printed. Throws text::bad_line.
printed_record parse_record(std::string_view text, std::optional<u64> time);

// Only what a raw dump prints on the line of a PERF_RECORD_SAMPLE. Throws text::bad_line.
perf::sample parse_raw_sample(std::string_view text);

} // namespace opsift::script
