// The numbers of perf.data, as in <linux/perf_event.h> and perf's own headers. They are spelt out because
// the system that reads a file can be older than the one that wrote it.
#pragma once

#include "libutil++/byte_cursor.h"

#include <string_view>

namespace opsift::perf {

inline constexpr size_t word_size = sizeof(u64);

enum class record_type : u32 {
    mmap = 1,
    lost = 2,
    comm = 3,
    exit = 4,
    throttle = 5,
    unthrottle = 6,
    fork = 7,
    read = 8,
    sample = 9,
    mmap2 = 10,
    lost_samples = 13,
    task_switch = 14,
    cpu_switch = 15,
    namespaces = 16,
    kernel_symbol = 17,
    deferred_chain = 22,
    attribute = 64,
    event_type = 65,
    tracing_data = 66,
    build_id = 67,
    finished_round = 68,
    id_index = 69,
    hardware_trace = 71,
    thread_map = 73,
    cpu_map = 74,
    event_update = 78,
    time_conversion = 79,
    feature = 80,
    compressed = 81,
    finished_start = 82,
    compressed2 = 83,
};

// A thread map is a count of eight bytes, and then for each thread an id of eight and a name.
constexpr size_t thread_map_name_size = 16;
constexpr size_t thread_map_entry_size = 8 + thread_map_name_size;

// Bits of an attribute's sample_type.
namespace field {
inline constexpr u64 ip = 1 << 0;
inline constexpr u64 tid = 1 << 1;
inline constexpr u64 time = 1 << 2;
inline constexpr u64 address = 1 << 3;
inline constexpr u64 read = 1 << 4;
inline constexpr u64 chain = 1 << 5;
inline constexpr u64 id = 1 << 6;
inline constexpr u64 cpu = 1 << 7;
inline constexpr u64 period = 1 << 8;
inline constexpr u64 stream_id = 1 << 9;
inline constexpr u64 raw = 1 << 10;
inline constexpr u64 branches = 1 << 11;
inline constexpr u64 user_registers = 1 << 12;
inline constexpr u64 user_stack = 1 << 13;
inline constexpr u64 identifier = 1 << 16;
} // namespace field

// Bits of an attribute's read_format.
namespace reads {
inline constexpr u64 time_enabled = 1 << 0;
inline constexpr u64 time_running = 1 << 1;
inline constexpr u64 id = 1 << 2;
inline constexpr u64 group = 1 << 3;
inline constexpr u64 lost = 1 << 4;
} // namespace reads

// Bits of an attribute's branch_sample_type, as perf record -b and --call-graph lbr set them.
inline constexpr u64 branches_of_any_kind = 1 << 3;
inline constexpr u64 branches_of_call_stack = 1 << 11;

// Bits of a record's misc. What they mean depends on its type.
inline constexpr u16 data_mapping_flag = 1 << 13;
inline constexpr u16 exec_flag = 1 << 13;
inline constexpr u16 synthesized_fork_flag = 1 << 13;
inline constexpr u16 switch_out_flag = 1 << 13;
inline constexpr u16 preempted_flag = 1 << 14;
inline constexpr u16 mapping_build_id_flag = 1 << 14;
inline constexpr u16 build_id_size_flag = 1 << 15;
inline constexpr u16 filtered_by_bpf_flag = 1 << 15;

inline constexpr size_t record_header_size = 8;
inline constexpr size_t largest_record = 0xffff;
inline constexpr u64 file_header_size = 104;
inline constexpr u64 section_size = 16; // where a section lies, and how long it is

// Bits of a file's features.
namespace feature {
inline constexpr u64 tracing_data = 1;
inline constexpr u64 build_ids = 2;
inline constexpr u64 host_name = 3;
inline constexpr u64 kernel_release = 4;
inline constexpr u64 machine_name = 6;
inline constexpr u64 cpu_name = 8;
inline constexpr u64 command_line = 11;
inline constexpr u64 event_names = 12;
} // namespace feature

struct record {
    record_type type{};
    u16 misc = 0;
    std::string_view body;

    size_t size() const { return record_header_size + body.size(); }
    // With its header, if the body lies where record_at() found it.
    std::string_view whole() const { return {body.data() - record_header_size, size()}; }
};

inline size_t record_size_at(const char* header, std::endian order) {
    return load<u16>(header + 6, order);
}

// The record must be whole.
inline record record_at(const char* header, std::endian order) {
    return {static_cast<record_type>(load<u32>(header, order)),
            load<u16>(header + 4, order),
            {header + record_header_size, record_size_at(header, order) - record_header_size}};
}

} // namespace opsift::perf
