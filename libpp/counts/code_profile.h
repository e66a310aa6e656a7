// What a compiler or a linker is told of one binary. Addresses are link-time ones, and names are borrowed
// from the binary. Everything is in an order that depends on its content alone.
#pragma once

#include "libutil++/ids.h"

#include <compare>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace opsift {

// What a format is made from, besides the addresses.
enum class code_part : u8 { none, addresses, lines, functions, calls, variables };

// Each instruction from the one at `first` to the one at `last` counts so much.
struct code_run {
    u64 first = 0;
    u64 last = 0;
    u64 count = 0;
};

struct branch_count {
    static constexpr u64 outside = ~u64{0}; // an address in another image

    u64 from = 0;
    u64 to = 0;
    u64 count = 0;
    u64 mispredicted = 0;
};

struct address_count {
    u64 address = 0;
    u64 count = 0;   // by its period, where that varies
    u64 samples = 0; // as they were taken
};

struct line_position {
    u16 offset = 0; // from the function's declaration, so that edits above it do not matter
    u32 discriminator = 0;

    auto operator<=>(const line_position&) const = default;
};

struct line_count {
    u64 count = 0;
    std::map<std::string_view, u64> callees;
};

// Of a function, or of one call of it that was inlined.
struct function_counts {
    u64 total = 0;
    u64 entries = 0; // only branch records tell
    std::map<line_position, line_count> lines;
    std::map<std::pair<line_position, std::string_view>, std::unique_ptr<function_counts>> inlined;
};

struct symbol_count {
    std::string_view name;
    u64 count = 0;
};

struct call_count {
    std::string_view caller;
    std::string_view callee;
    u64 count = 0;
};

struct code_profile {
    std::string event;
    u64 load_base = 0; // the first address that is loaded, if the binary can be loaded anywhere
    std::vector<address_count> sampled;
    std::vector<branch_count> branches;
    std::vector<code_run> runs; // between branches; if there are any, counts are executions and not samples

    // The optional parts. Lists have the largest count first.
    std::map<std::string_view, function_counts> functions;
    bool is_by_gcc = false;            // most of those
    std::vector<symbol_count> symbols; // the functions that ran, or all variables
    std::vector<call_count> calls;

    u64 used_samples = 0; // those that the part has a place for
};

} // namespace opsift
