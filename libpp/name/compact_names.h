// Compact names: with their scopes, but without return types, template arguments and parameters.
// They are made from demangled names. Those of other languages than C++ and Rust stay as they are.
#pragma once

#include "libutil++/parallel.h"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opsift {

// Overloads, and the instances of a template, have the same.
std::string compact_name(std::string_view name);

// In the same order. Names that differ keep as much of the rest as tells them apart, and so still differ.
std::vector<std::string> compact_names(std::span<const std::string_view> names, workers pool);

} // namespace opsift
