// A unit of debug information, with the functions and inlined calls at some of its addresses.
#pragma once

#include "libpp/image/dwarf/debug_info.h"
#include "libpp/image/dwarf/functions.h"
#include "libpp/image/dwarf/inlined_calls.h"

#include <dwarf.h>

namespace opsift {

struct debug_info::walked_unit {
    std::vector<code_scopes> places; // their indexes are those of the addresses
    unit_files& files;
    function_describer functions;
    std::function<source_line(u64 address)> line_at;

    source_line call_site(Dwarf_Die& call) const {
        return files.at(number_of(call, DW_AT_call_file).value_or(~u64{0}),
                        static_cast<u32>(number_of(call, DW_AT_call_line).value_or(0)));
    }

    // The line that the function itself is at, which is `depth` calls deep.
    source_line line_in(code_scopes& place, size_t depth) const {
        return depth < place.calls.size() ? call_site(place.calls[depth]) : line_at(place.address);
    }
};

} // namespace opsift
