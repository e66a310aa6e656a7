// Attributes of libdw's debugging entries.
#pragma once

#include "libpp/model/address_range.h"

#include <elfutils/libdw.h>

#include <optional>
#include <string_view>

namespace opsift {

inline std::optional<u64> number_of(Dwarf_Die& entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    return dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value) == 0 ? std::optional<u64>(value)
                                                                              : std::nullopt;
}

// Empty if the entry lacks it.
inline std::string_view text_of(Dwarf_Die& entry, unsigned name) {
    Dwarf_Attribute attribute;
    const char* text = dwarf_formstring(dwarf_attr(&entry, name, &attribute));
    return text ? text : "";
}

// Replaces `ranges` with the code of the entry.
inline void read_ranges(Dwarf_Die& entry, std::vector<address_range>& ranges) {
    ranges.clear();
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&entry, at, &base, &begin, &end)) > 0;)
        ranges.push_back({begin, end});
}

} // namespace opsift
