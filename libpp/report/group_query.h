// --by: what tells the rows of a report apart.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/report/file_filter.h"

#include <algorithm>
#include <array>

namespace opsift {

enum class group_key : u8 { comm, tid, tgid, cpu, input, app, image, symbol, file, line };

// In the order of the enumeration.
inline constexpr std::array<std::string_view, 10> group_key_names = {
    "comm", "tid", "tgid", "cpu", "input", "app", "image", "symbol", "file", "line"};

inline std::string_view name_of(group_key key) {
    return group_key_names[index_of(key)];
}

inline bool is_path(group_key key) {
    return key >= group_key::input && key != group_key::symbol;
}

struct group_query {
    std::vector<group_key> keys; // each once
    bool is_inclusive = false;
    // A frame in a file that is left out, or in none, is passed over as with --hide, so its samples are those
    // of the line that called it.
    file_filter files;

    // `line` implies `file`.
    bool has(group_key key) const {
        return std::ranges::any_of(keys, [&](group_key own) {
            return own == key || (own == group_key::line && key == group_key::file);
        });
    }
    bool has_files() const { return has(group_key::file); }

    axes kept_axes() const {
        using enum group_key;
        return {.tgid = has(tgid), .tid = has(tid), .cpu = has(cpu), .comm = has(comm), .input = has(input)};
    }
};

} // namespace opsift
