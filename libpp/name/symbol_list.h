// The symbols of a named profile. Every symbol that a place could get has a *slot*: for each image, those of
// its binaries, those that the input or an inlined call names, and one for the rest. The slots in use are the
// symbols.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/model/symbols.h"

#include <memory>
#include <vector>

namespace opsift {

enum class symbol_id : u32 {};

enum class symbol_kind : u8 {
    named,
    uncovered,   // what is left of an image that has symbols, or that the input did not name
    whole_image, // symbols were sought, and the image has none
};

struct symbol {
    std::string_view raw_name; // as in the binary or the input; no_symbols unless kind is named
    std::string_view name;     // as --demangle prints it
    u64 address = 0;
    u64 size = 0;
    source_line start; // if lines were asked for
    image_id image{};
    symbol_kind kind = symbol_kind::named;
    // Where it came from, for its code and lines. Null if no symbol table has it.
    u32 source_index = 0;
    const symbol_source* source = nullptr;
};

// A function that no symbol table was asked for.
struct given_name {
    std::string_view name;
    u64 start = 0;
    source_line first_line; // of the lowest of its places
};

struct image_slots {
    struct binary {
        const symbol_source* source = nullptr;
        u32 first = 0;
    };

    image_id image{};
    std::vector<binary> binaries;
    std::vector<given_name> given;
    u32 first_given = 0;
    u32 rest = 0; // the last
    bool has_names = false;
};

// A symbol takes four bytes here, as each report describes the symbols for itself.
struct symbol_list {
    std::vector<image_slots> images;
    // In an order that depends on content alone: by image, and within a binary as it numbers them.
    id_vector<symbol_id, u32> slots;

    // Without their printed names, and with no lines but those of given names if `has_lines`.
    id_vector<symbol_id, symbol> describe(bool has_lines, workers pool) const;
};

// Fills in the printed names of the symbols that are `wanted` and have none yet. Returns what holds them.
std::shared_ptr<const void> demangle_symbols(const profile& samples, id_vector<symbol_id, symbol>& symbols,
                                             const std::vector<bool>& wanted, demangling mode,
                                             const symbol_finder& files, workers pool);

// The symbols of one report.
struct report_symbols {
    const profile* samples;
    id_vector<symbol_id, symbol>* symbols;
};

// Gives all the symbols compact names, in which no two functions of any of the reports read alike.
std::shared_ptr<const void> compact_symbols(std::span<const report_symbols> reports,
                                            const symbol_finder& files, workers pool);

// As --demangle=normal prints it.
std::string normal_name(const profile& samples, const symbol& entry, const symbol_finder& files);

// The name in stacks. Code without one is called after its image, "[libc.so.6]", so that libraries stay
// apart.
std::string frame_name(const profile& samples, const symbol& entry);

} // namespace opsift
