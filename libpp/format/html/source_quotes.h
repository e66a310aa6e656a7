// The text of the source lines that a page shows.
#pragma once

#include "libpp/format/common/format.h"
#include "libpp/format/common/json_writer.h"

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace opsift {

inline constexpr u32 context_lines = 2; // shown on either side of a hot line

// Collects the lines that a page mentions, and writes them with their text.
class source_quotes {
public:
    // Returns the file's position in what write() writes.
    u32 mention(std::string_view file, u32 line);

    // An array of {path, doubt, text: {LINE: TEXT}}. Returns where the files are whose text it wrote.
    std::set<std::string> write(json_writer& json, const source_reader& read_source) const;

private:
    struct excerpt {
        std::string_view path;
        std::set<u64> lines;
    };

    std::map<std::string_view, u32> numbers_;
    std::vector<excerpt> quotes_;
};

} // namespace opsift
