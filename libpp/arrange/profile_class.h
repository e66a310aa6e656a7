// A class: the samples that share one group of columns.
#pragma once

#include "libpp/model/profile.h"

#include <optional>
#include <string>

namespace opsift {

enum class class_id : u32 {};
enum class measure_id : u32 {};

// Fields that were merged or never recorded are `all`, `no` or empty.
struct profile_class {
    measure_id measure{};
    std::string event;        // the name of what its measure counted
    std::string family;       // and its family
    std::optional<u64> count; // the sampling period, if it is one for all its samples
    std::optional<u32> unit_mask;
    i32 tgid = all;
    i32 tid = all;
    i32 cpu = all;
    string_id comm = no<string_id>;
    input_id input = no<input_id>;
    u32 window = 0;
    image_id app{};                 // the first of its programs in path order, whatever --merge=lib says
    std::optional<counter> counted; // of the slice that describes the class
};

} // namespace opsift
