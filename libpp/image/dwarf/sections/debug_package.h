// A .dwp file: the .dwo files of a program joined section by section, with an index of who has which part.
// libdw before 0.191 cannot read one, so a unit's parts are cut out again.
#pragma once

#include "libpp/image/dwarf/sections/plain_dwarf.h"

#include <deque>
#include <map>

namespace opsift {

// Any thread may call it. It borrows the file, and throws where that is damaged.
class debug_package {
public:
    explicit debug_package(const elf_file& file);

    // What the .dwo file of that unit held; nothing if it is not here.
    std::optional<plain_dwarf> extract(u64 unit_id) const;

private:
    std::string_view contents_of(std::string_view section_name);
    void read_index();

    const elf_file& file_;
    std::deque<std::string> unpacked_;
    std::string_view strings_;
    bool is_standard_ = false; // DWARF 5, as opposed to GNU's extension to 4
    std::map<u64, std::vector<section_bytes>> units_;
};

} // namespace opsift
