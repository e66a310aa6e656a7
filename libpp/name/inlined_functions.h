// Tells the inlined functions of one binary from their namesakes, by where they are declared.
#pragma once

#include "libpp/model/symbols.h"
#include "libutil++/hash.h"

#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace opsift {

// Borrows the names of `source`.
class inlined_functions {
public:
    // `calls` are what `source` has for `addresses`.
    inlined_functions(const symbol_source& source, std::span<const u64> addresses,
                      std::span<const std::vector<inlined_call>> calls, workers pool);

    // The named_place::start for one of those calls: the address of the function's own symbol, if it has one.
    // Otherwise 0, or the address of its first copy if something else has its name.
    u64 start_of(const inlined_call& call);

private:
    using place = std::tuple<const std::string*, u32, u32>; // a path, a line and a column
    struct function {
        place declared;
        u64 start = 0;
        bool has_symbol = false;
    };
    struct namesakes {
        std::vector<function> functions;
        std::set<u64> starts; // that are taken
    };

    place place_of(const declaration& declared);
    void match_symbols(const symbol_source& source, workers pool);

    std::set<std::string> paths_;
    hash_map<const std::string_view*, const std::string*> tidy_paths_;
    text_map<std::string_view, namesakes> by_name_;
};

} // namespace opsift
