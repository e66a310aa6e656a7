// What perf records, decoded: the same whether it came from perf.data or from a dump of one in text.
// All views are borrowed for the length of a call.
//
// `clock` orders changes to processes against samples: a sample sees the changes whose clock is not above its
// own. A reader whose records are in order already leaves every clock alone.
#pragma once

#include "libpp/model/profile.h"
#include "libutil++/byte_cursor.h"
#include "libutil++/ids.h"

#include <bit>
#include <compare>
#include <optional>
#include <span>
#include <string_view>

namespace opsift::perf {

struct moment {
    u64 time = 0;
    u64 position = 0; // in the input, for records of one time

    auto operator<=>(const moment&) const = default;
};

// perf record --off-cpu ends with samples that sum up waits, and puts them last by times from
// 0xffffffff00000000 up. Those belong in no duration or window. Text has them rounded down.
constexpr bool is_false_time(u64 nanoseconds) {
    return nanoseconds >= 0xffffffff00000000 - 1'000'000;
}

// The address space that an address lies in. `other` is a hypervisor or a guest.
enum class cpu_mode : u8 { other, kernel, user };

// The bits of a record's misc that say so.
inline constexpr u64 mode_mask = 7;

constexpr cpu_mode mode_of(u64 misc) {
    const u64 mode = misc & mode_mask;
    return mode == 1 ? cpu_mode::kernel : mode == 2 ? cpu_mode::user : cpu_mode::other;
}

// Values in a call chain that are not addresses, but say where the next ones lie.
inline constexpr u64 first_marker = -u64{4095};
inline constexpr u64 kernel_marker = -u64{128};
inline constexpr u64 user_marker = -u64{512};
inline constexpr u64 deferred_marker = -u64{640};

// MMAP and MMAP2.
struct mapping_record {
    i32 pid = 0;
    bool is_kernel = false; // the kernel itself or a module; their pid is -1
    bool is_executable = true;
    u64 start = 0;
    u64 length = 0;
    u64 file_offset = 0;
    std::string_view path;     // as recorded: "//anon", "[kernel.kallsyms]_text"
    std::string_view build_id; // in hex, if the record has one
    file_identity file;        // if it has none
    moment clock;
};

struct comm_record {
    i32 pid = 0;
    i32 tid = 0;
    std::string_view name;
    bool is_exec = false;
    bool may_be_exec = false; // the kernel is too old to say
    moment clock;
};

struct fork_record {
    i32 pid = 0;
    i32 tid = 0;
    i32 parent_pid = 0;
    i32 parent_tid = 0;
    bool is_synthesized = false; // for a process that was running already: it inherits no mappings
    moment clock;
};

// KSYMBOL: a BPF program or a trampoline.
struct kernel_symbol_record {
    u64 start = 0;
    u64 length = 0;
    std::string_view name;
    bool is_removed = false;
    moment clock;
};

// The user registers and the top of the user stack, as --call-graph dwarf copies them. On arm64, -g
// records the link register alone.
struct user_state {
    bool is_64_bit = true;
    bool has_stack = false;     // a copy was asked for, though it may be empty
    u64 register_mask = 0;      // by perf's numbers
    std::string_view registers; // a u64 for each bit of the mask
    std::string_view stack;     // the valid bytes, from the stack pointer up
    std::endian order = std::endian::native;

    std::optional<u64> value_of(u32 perf_number) const {
        const u64 bit = u64{1} << perf_number;
        const size_t at = sizeof(u64) * std::popcount(register_mask & (bit - 1));
        if ((register_mask & bit) == 0 || at + sizeof(u64) > registers.size())
            return std::nullopt;
        return load<u64>(registers.data() + at, order);
    }
};

struct sample {
    u32 event = 0; // an index into description::events
    cpu_mode mode = cpu_mode::user;
    i32 pid = all;
    i32 tid = all;
    i32 cpu = all;
    u64 ip = 0;
    u64 period = 1;
    u64 data_address = 0;
    u64 time = 0; // nanoseconds
    moment clock;
    std::span<const u64> chain; // as recorded: innermost first, markers and the sample's own address included
    std::span<const u64> call_sites; // in user code, innermost first: the stack of --call-graph lbr
    const user_state* user = nullptr;
};

} // namespace opsift::perf
