// Writes samples anew: with whole call chains, and without registers, stack memory, hardware traces or
// physical addresses.
#pragma once

#include "libpp/read/excerpt/task_names.h"
#include "libpp/read/perf/sample_decoder.h"

#include <map>
#include <span>
#include <string>
#include <vector>

namespace opsift::perf {

// The attribute that describes such samples.
std::string attribute_for_excerpt(std::string attribute, std::endian order);

class sample_writer {
public:
    // Borrows the table.
    explicit sample_writer(const event_table& events) : events_(events) {}

    // Lets it find the names of other tasks in tracepoints.
    void learn_formats(std::string_view tracing_data);

    // The whole record, valid until the next call. Of a group's samples, it has those that are `kept`.
    // `chain` is used if the record has one, or registers.
    std::string_view write(const record& entry, const decoded_record& decoded,
                           std::span<const decoded_sample> kept, std::span<const u64> chain);

    // What was recorded backwards gets its running totals only once all has been written. Give it the
    // records in the same order again.
    void complete(std::string& whole_record);

private:
    struct backward_value {
        moment clock;
        counter_key counter;
        u64 amount = 0; // a rise, and then a total
    };

    void write_totals(const attribute& event, std::span<const decoded_sample> kept);
    void add_up_backward_values();

    const event_table& events_;
    std::map<u64, task_name_fields> task_names_; // by config
    std::string bytes_;
    hash_map<counter_key, u64, hash_bytes> totals_;
    std::vector<backward_value> backward_;
    size_t completed_ = 0;
};

} // namespace opsift::perf
