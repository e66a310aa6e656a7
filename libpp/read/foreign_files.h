// Kinds of file that are often given in place of a profile, so that a refusal can say what to do.
#pragma once

#include <string_view>

namespace opsift {

// What a file that starts with `head` is, and what would help; empty if it is of none of those kinds.
// These kinds are told by marks that no profile has.
std::string_view describe_foreign_file(std::string_view head);

} // namespace opsift
