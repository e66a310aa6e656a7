// Works out which event each sample of a dump is of. perf script -D names it after each sample. perf report
// -D has only ids, and at its end the events' names and numbers of samples.
#pragma once

#include "libpp/read/recording/losses.h"
#include "libpp/read/recording/recording.h"
#include "libutil++/hash.h"

#include <map>
#include <string>
#include <vector>

namespace opsift::dump {

class dump_events {
public:
    // Counts a sample, and returns its number for the recording. The id may be 0, and the name empty.
    u32 add_sample(u64 id, std::string_view name);
    // For a sample that was named only after it had been counted.
    void name_late(u32 number, std::string_view name);

    void add_closing_name(std::string_view name) { closing_.push_back({std::string(name)}); }
    void add_closing_count(u64 samples);

    perf::loss_table losses; // by id

    // `facts` are those of the header.
    perf::description describe(input facts, diagnostics& messages) &&;

private:
    struct counted_event {
        std::string name;
        u64 samples = 0;
    };

    bool name_ids_in_order();
    void name_the_rest(const std::string& input_name, diagnostics& messages);

    std::vector<counted_event> numbered_;
    text_map<std::string, u32> by_name_;
    std::map<u64, u32> unnamed_by_id_;
    hash_map<u64, u32> named_by_id_;
    std::vector<counted_event> closing_;
};

} // namespace opsift::dump
