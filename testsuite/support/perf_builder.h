// Writes perf.data for tests. It shares no code with the reader.
//
//     perf_builder data;
//     data.exec(7, "app").map({.pid = 7, .start = 0x1000, .path = "/bin/app"});
//     data.sample({.pid = 7, .ip = 0x1010, .callers = {0x1200}});
//     folder.write("perf.data", data.file());
#pragma once

#include "libutil++/files/file_identity.h"
#include "libutil++/ids.h"

#include <bit>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace opsift::testing {

inline constexpr u64 ms = 1'000'000; // in perf's unit of time

// Bits of sample_type.
enum perf_field : u64 {
    with_ip = 1,
    with_tid = 2,
    with_time = 4,
    with_address = 8,
    with_read = 16, // as a group with ids
    with_chain = 32,
    with_id = 64,
    with_cpu = 128,
    with_period = 256,
    with_raw = 1024,
    with_branches = 2048,
    with_registers = 4096,
    with_stack = 8192,
    with_identifier = 65536,
    usual_fields =
        with_identifier | with_ip | with_tid | with_time | with_address | with_chain | with_cpu | with_period,
};

// Its id is 100 plus its number.
struct perf_event {
    std::string name = "cpu-clock"; // if empty, none is recorded
    u64 fields = usual_fields;
    u64 period = 1000;
    bool is_frequency = false;
    u32 type = 1;
    u64 config = 0;
    u64 branch_type = 0;
    u64 register_mask = 0;
    bool flags_execs = true;
    bool is_inherited = false;
    bool has_monotonic_clock = false;
    bool is_backward = false;
    u32 attribute_size = 128;
    bool records_switches = false;
    u32 first_field = 8; // the offset of a scheduler's tracepoint's own fields
    u32 stack_size = 0;
};

// The events of a recording of waits, at a level from 0 to 3: a CPU clock of a millisecond; from 1 with
// switch records; at 2 with context-switches; at 3 with sched_switch and sched_waking instead.
std::vector<perf_event> events_of_level(int level);

struct perf_task {
    i32 pid = 1;
    i32 tid = pid;
};

struct perf_mapping {
    i32 pid = 1; // -1 for the kernel and modules
    u64 start = 0;
    u64 length = 0x100000;
    u64 offset = 0;
    std::string path;
    bool is_executable = true;
    std::string build_id; // in hex
    file_identity file;   // if it has no build id
};

inline constexpr u64 kernel_context = -u64{128};
inline constexpr u64 user_context = -u64{512};

struct perf_sample {
    i32 pid = 1;
    u64 ip = 0;
    std::vector<u64> callers; // what follows `ip` in the chain
    std::optional<i32> tid;   // else the pid
    u32 cpu = 0;
    u32 event = 0;
    std::optional<u64> period; // else the event's
    bool is_kernel = false;
    u64 data_address = 0;
    std::vector<u64> totals;    // of each event, with_read
    std::vector<u64> registers; // for each bit of the mask
    std::string stack;
    std::vector<std::pair<u64, u64>> branches; // from and to, the last one taken first
    std::string raw = "twelve bytes";          // 4 more than a multiple of 8
};

// Integers in one byte order, and strings.
class byte_writer {
public:
    explicit byte_writer(std::endian order = std::endian::little) : order_(order) {}

    byte_writer& put(u64 value, size_t size = 8);
    byte_writer& put32(u64 value) { return put(value, 4); }
    byte_writer& bytes(std::string_view raw);
    byte_writer& padded(std::string_view text); // with NULs, to a multiple of 8

    const std::string& str() const { return bytes_; }

private:
    std::endian order_;
    std::string bytes_;
};

class perf_builder {
public:
    explicit perf_builder(std::vector<perf_event> events = {perf_event()},
                          std::endian order = std::endian::little);

    // The time of the next record, in nanoseconds. It starts at a second, and unless it is 0 each record
    // moves it on by a microsecond.
    perf_builder& at(u64 time);

    perf_builder& exec(i32 pid, const std::string& name);
    perf_builder& rename(i32 pid, i32 tid, const std::string& name);
    perf_builder& fork(i32 parent, i32 child);
    perf_builder& thread(i32 pid, i32 tid);
    perf_builder& map(const perf_mapping& mapping);
    perf_builder& kernel(u64 address, const std::string& anchor = "_text");
    perf_builder& sample(const perf_sample& taken, size_t times = 1);
    perf_builder& finish_round();

    perf_builder& exit(perf_task task);
    // `task` is the first to write a record again.
    perf_builder& lost(perf_task task, u64 count = 1);
    // Switch records: of the whole CPU (15) if they name the other task, and else of one task (14).
    perf_builder& switch_in(perf_task task, std::optional<perf_task> previous = {});
    perf_builder& switch_out(perf_task task, bool is_runnable = false, std::optional<perf_task> next = {});
    // A sample of sched_switch or else of context-switches; nothing if there is no such event.
    perf_builder& switch_sample(perf_sample taken, bool is_runnable = false, i32 next_tid = 0);
    // A sample of sched_waking, if there is that event. A hard interrupt's flag is 8, and a soft one's 16.
    perf_builder& waking(perf_sample waker, i32 woken_tid, u8 flags = 0);

    // Any other. Kernel types get their trailer, with that task.
    perf_builder& record(u32 type, u16 misc, std::string_view body, perf_task task = {0, 0});
    perf_builder& raw(std::string_view bytes);

    // Turns all records so far into one zstd stream, in compressed records (81 or 83) of at most `piece`
    // bytes.
    perf_builder& compress(size_t piece = 1000, u32 type = 81);

    // For the table of a file. The kernel is "[kernel.kallsyms]".
    perf_builder& build_id(const std::string& path, const std::string& hex);
    // The machine (6) or the CPU's name (8).
    perf_builder& text_feature(unsigned bit, const std::string& text);

    std::string file() const;
    std::string pipe() const;
    // Just the records, which are then forgotten: a data.N of a directory.
    std::string take_records();

    byte_writer writer() const { return byte_writer(order_); }

private:
    std::string framed(u32 type, u16 misc, std::string_view body) const;
    std::string attribute(const perf_event& event) const;
    std::string counted_string(const std::string& text) const;
    std::map<unsigned, std::string> features() const;
    std::string tracing_data() const;
    std::optional<u32> event_named(std::string_view name) const;
    byte_writer common_fields(const perf_sample& taken, u8 flags) const;
    perf_builder& switch_record(perf_task task, u16 misc, std::optional<perf_task> other);
    static void put_tail(byte_writer& body, const perf_event& event, const perf_sample& taken);
    u64 tick();

    std::vector<perf_event> events_;
    std::endian order_;
    std::map<unsigned, std::string> features_;
    std::string records_;
    u64 time_ = 1'000'000'000;
};

} // namespace opsift::testing
