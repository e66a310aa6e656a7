// What an excerpt keeps of a history beside its records, so that its threads spend their time as they did.
//
// A thread's history is not all in its own records: another process samples its waking, and its running time
// is shared among all its samples, also those that a specification leaves out. So if anything is left out,
// the selected threads' steps are stored whole, with the bare times of their other samples. The clock of the
// whole recording is always stored.
#pragma once

#include "libpp/read/time/history.h"

#include <string>
#include <string_view>

namespace opsift {

struct kept_clock {
    u64 begin = 0;
    u64 end = 0;
    u64 first_sample = 0;
};

// With the threads, they are to have only those samples and switch samples that the excerpt lacks, and a
// sample's `at` is the number of its event.
std::string encode_history(const history& kept, bool with_threads);

// These two throw if the bytes are damaged.
kept_clock clock_of(std::string_view bytes, const std::string& input_name);

// For the history that the excerpt's records give. `spot_of` is for the samples that were left out; `no`
// drops them.
void restore_history(std::string_view bytes, history& recorded,
                     const std::function<spot_id(u32 event, i32 tgid, i32 tid)>& spot_of);

} // namespace opsift
