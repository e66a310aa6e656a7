// How reports get names, lines and code for the offsets in an image, whatever those come from.
// An *offset* is what a cell holds (see addressing); an *address* is what reports show, normally link-time.
#pragma once

#include "libpp/model/address_range.h"
#include "libpp/model/image.h"
#include "libutil++/parallel.h"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opsift {

struct code_map;

struct source_line {
    const std::string_view* file = nullptr; // null if unknown; a pointer, since there are millions of these
    u32 line = 0;

    std::string_view file_name() const { return file ? *file : std::string_view(); }
};

struct symbol_entry {
    std::string_view name; // as in the binary, so perhaps mangled
    u64 address = 0;
    u64 size = 0; // of the range whose samples it gets
};

// Where a function is declared, which tells it from others of its name.
struct declaration {
    source_line place; // unknown if there can be no other, or the debug information does not say
    u32 column = 0;
};

struct inlined_call {
    std::string_view name; // the inlined function's linkage name, or else its name with its scopes
    source_line call_site; // in the function that it was inlined into
    declaration declared;
};

// The symbols of one image. It owns all that it returns, and any thread may call it.
class symbol_source {
public:
    static constexpr u32 uncovered = ~u32{0};

    virtual ~symbol_source() = default;

    // Symbols are numbered from 0; 0 of them if the image is stripped, missing or not a file.
    virtual u32 symbol_count() const = 0;
    virtual symbol_entry symbol(u32 index) const = 0;

    // For each offset the symbol that covers it, or `uncovered`. Many at once, to overlap cache misses.
    virtual void find(std::span<const u64> offsets, std::span<u32> symbols) const = 0;

    // The offset itself if it lies in nothing that is loaded.
    virtual u64 address_of(u64 offset) const = 0;

    // Debug information is opened on the first call of these. Addresses come in any order, but runs of
    // rising ones are the usual case and the fast one.
    virtual bool has_lines() const { return false; }
    virtual void find_lines(std::span<const u64> /*addresses*/, std::span<source_line> /*lines*/,
                            workers /*pool*/) const {}
    // For each address the calls that were inlined there, outermost first. Empty if there are none at all.
    virtual std::vector<std::vector<inlined_call>> find_inlined(std::span<const u64> /*addresses*/,
                                                                workers /*pool*/) const {
        return {};
    }
    // For each address, that of the function that holds it, whatever was inlined there. Empty if none is
    // known.
    virtual std::vector<declaration> find_declarations(std::span<const u64> /*addresses*/,
                                                       workers /*pool*/) const {
        return {};
    }
    // Fills in what is known of rising, disjoint ranges of addresses.
    virtual void map_code(std::span<const address_range> /*ranges*/, code_map& /*map*/,
                          workers /*pool*/) const {}
    virtual bool is_written_in_go() const { return false; }

    // The machine code of a symbol; empty if there is none to read.
    virtual std::string code(u32 /*index*/) const { return {}; }
};

enum class demangling { none, normal, smart, short_names, compact };

// Finds and opens the files behind images. It owns the sources, and any thread may call it.
class symbol_finder {
public:
    virtual ~symbol_finder() = default;

    // Where the image's file is, with links resolved; its recorded name if there is none. Opens nothing.
    virtual std::string found_path(const image& wanted) = 0;

    // Opens each file once, and warns once about a file that is missing, unreadable or has changed.
    // Not for addressing::named.
    virtual const symbol_source& symbols_of(const image& wanted, workers pool) = 0;

    // Does the work of symbols_of for many images at once. Its warnings do not depend on the threads.
    virtual void prepare(std::span<const image* const> /*wanted*/, workers /*pool*/) {}

    // Appends the name as it is to be printed. `is_given` says that the input or a JIT map gave the name,
    // `is_jit` that it is of generated code.
    virtual void demangle(std::string_view name, demangling mode, bool is_given, bool is_jit,
                          std::string& printed) const = 0;
};

} // namespace opsift
