// What readers need from the binaries that were profiled, while they read: where a file's segments are
// loaded, how to step from a frame to its caller, and the files that lie beside a recording.
#pragma once

#include "libpp/model/image.h"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opsift {

// A PT_LOAD entry.
struct program_segment {
    u64 offset = 0;
    u64 address = 0;
    u64 file_size = 0;
    u64 memory_size = 0;
    bool is_executable = false;
};

enum class processor : u8 { other, x86_64, arm64, power };

// One operation of a DWARF expression, with its operands decoded.
struct dwarf_operation {
    u8 code = 0;
    u64 first = 0;
    u64 second = 0;
    u64 position = 0; // in bytes, which is what branches count

    bool operator==(const dwarf_operation&) const = default;
};

// How to recover a caller's registers at one instruction. Registers have their DWARF numbers.
// The CFA, or canonical frame address, is the stack pointer before the call.
struct unwind_rule {
    struct saved_register {
        u32 number = 0;
        i64 offset = 0; // from the CFA

        bool operator==(const saved_register&) const = default;
    };
    // The rare rest. The expression yields the register's value, or else where that is stored.
    struct computed_register {
        u32 number = 0;
        bool is_value = false;
        std::vector<dwarf_operation> expression;

        bool operator==(const computed_register&) const = default;
    };

    u32 cfa_register = 0;
    i64 cfa_offset = 0;
    std::vector<dwarf_operation> cfa_expression; // if not empty, it stands in for those two
    std::vector<saved_register> saved;
    std::vector<computed_register> computed; // registers in neither list keep their values
    u32 return_register = 0;
    bool is_outermost = false;
    bool is_signal_frame = false; // the caller was interrupted, so its address is exact

    bool operator==(const unwind_rule&) const = default;
};

// An .eh_frame that lies in no file, as a JIT compiler writes it, in our own byte order.
struct loose_eh_frame {
    std::string_view bytes;
    u64 address = 0; // which the addresses in it are relative to
};

// An ELF file. Any thread may call it.
class program {
public:
    virtual ~program() = default;

    virtual std::span<const program_segment> segments() const = 0;
    virtual processor machine() const = 0;

    // The rule at a file offset; nothing if the file has none for it. Takes microseconds: cache it.
    virtual std::optional<unwind_rule> rule_at(u64 offset) const = 0;
    // As many of `size` bytes at a file offset as there are.
    virtual std::string_view bytes_at(u64 /*offset*/, u64 /*size*/) const { return {}; }
};

// Any thread may call it. It owns the programs.
class program_source {
public:
    virtual ~program_source() = default;

    // Null if the file is missing, is no ELF file or is refused as another build.
    virtual const program* program_of(const image& wanted) = 0;

    // Like program::rule_at.
    virtual std::optional<unwind_rule> rule_in(const loose_eh_frame& /*section*/, u64 /*address*/) {
        return std::nullopt;
    }

    // Where a file that a recording refers to, such as /tmp/perf-1.map, is now: under the root or `archive`.
    virtual std::optional<std::string> find_side_file(const std::string& recorded_path,
                                                      const std::string& archive) = 0;

    // Whether recorded paths are those of this machine, which no root or archive hides.
    virtual bool sees_host(const std::string& /*archive*/) { return false; }
    // Whether the user vouches for the files there, so that none is refused.
    virtual bool trusts_host() { return false; }
    // Whether the file at `path`, which is here and not a recorded one, is an ELF file with that id.
    virtual bool is_of_build(const std::string& /*path*/, const std::string& /*build_id*/) { return false; }

    // Says that a recording has samples of that kernel, whose many names can then be read beside it.
    virtual void expect_kernel(const std::string& /*build_id*/, const std::string& /*archive*/) {}

    // Of the vdso that the running kernel gives to this process; empty if that is not known.
    virtual std::string own_vdso_build_id() { return {}; }
};

} // namespace opsift
