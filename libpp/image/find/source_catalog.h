// The source files that debug information has named so far, and what it says of them. A profile can name any
// path; this is how to tell which paths a binary vouches for, and whether their text is what was compiled.
#pragma once

#include "libutil++/string_pool.h"

#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace opsift {

struct binary;

// One binary's word on a source file.
struct source_mention {
    const binary* owner = nullptr;
    std::string_view checksum; // the 16 bytes of an MD5 sum; empty if there is none

    bool operator==(const source_mention&) const = default;
};

// Any thread may call it.
class source_catalog {
public:
    // Returns the one copy of `path`, which never moves.
    const std::string_view* add(std::string_view path, source_mention mention);

    // In no particular order. The units of one binary may disagree, if some were not rebuilt.
    std::vector<source_mention> mentions_of(std::string_view path) const;

private:
    mutable std::mutex mutex_;
    string_pool bytes_;
    std::unordered_map<std::string_view, std::vector<source_mention>> files_;
};

} // namespace opsift
