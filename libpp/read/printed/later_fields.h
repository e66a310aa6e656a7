// The fields that perf prints after a sample's location or call chain, none of which a report needs:
// registers, branch stack, instruction, physical address, page sizes, cgroup and IPC, in that order.
#pragma once

#include <string_view>

namespace opsift::script {

// `text` ends where a line does.
std::string_view without_later_fields(std::string_view text);

// Whether it has a branch as -F +brstack and its kin print it: "FROM/TO/P/-/-/0".
bool has_branches(std::string_view text);

// Whether the line has only such fields, as in place of the blank line after a call chain.
bool is_later_fields(std::string_view line);

// Whether it is one of the lines that -F +brstackinsn, +bpf-output and +srccode add to a sample.
bool is_added_line(std::string_view line);

} // namespace opsift::script
