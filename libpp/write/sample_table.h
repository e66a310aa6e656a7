// One OProfile sample file: a header and a hash table from keys to counts.
#pragma once

#include "libpp/write/abi.h"

#include <string>
#include <string_view>
#include <vector>

namespace opsift {

struct sample_table {
    static constexpr u32 timer_cpu = 4;

    struct entry {
        u64 key = 0;
        u32 count = 0;

        bool operator==(const entry&) const = default;
    };

    u32 version = 0x13;
    u32 cpu_type = timer_cpu;
    u32 event_code = 0;
    u32 unit_mask = 0;
    u32 count = 0; // events a sample
    u32 is_kernel = 0;
    double mhz = 0;
    u64 mtime = 0;
    u32 callee_is_kernel = 0;
    u64 anon_start = 0;
    u64 callee_anon_start = 0;
    std::vector<entry> entries; // in order of arrival; keys may repeat

    // Repeats the key as often as a count of more than 32 bits needs.
    void add(u64 key, u64 samples);

    bool operator==(const sample_table&) const = default;
};

// The key of a call in a call-graph file, which has room for 32 bits of each end.
constexpr u64 arc_key(u64 caller, u64 callee) {
    return caller << 32 | (callee & 0xffffffff);
}

// The bytes that operf would write, hash chains included, so that `operf --append` can go on with them.
std::string encode_sample_table(const sample_table& table, const machine_abi& abi = machine_abi::native());

// Reads a file of any layout that an abi file can describe. Throws, naming `name`, if the two do not fit.
sample_table decode_sample_table(std::string_view bytes, const machine_abi& abi, std::string_view name);

} // namespace opsift
