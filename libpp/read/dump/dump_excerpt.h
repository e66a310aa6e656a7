// The excerpt of a dump has no bytes of records and no registers. Each sample is printed anew, with its whole
// call chain and the name of its event.
#pragma once

#include "libpp/read/dump/dumped_records.h"
#include "libpp/read/printed/printed_excerpt.h"

namespace opsift::dump {

class dump_excerpt {
public:
    // Borrows both. `head` is the start of the input.
    dump_excerpt(excerpt_request& asked, perf::recording& run, std::string_view head)
        : asked_(asked), lines_(asked, run, head) {}

    // Once the recording has had it. `line` is the one that starts it.
    void add(const dumped_record& record, std::string_view line, const dumped_chunk& chunk);

    void add(const perf::sample& taken);

    void finish(std::span<const perf::event_description> events, const input& whole);

private:
    excerpt_request& asked_;
    script::printed_excerpt lines_;
    hash_map<u64, std::vector<u32>> keys_by_cookie_; // of the samples that wait for the rest of their chains
};

} // namespace opsift::dump
