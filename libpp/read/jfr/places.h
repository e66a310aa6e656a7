// Turns the stacks of one chunk into places and frames of the profile.
#pragma once

#include "libpp/read/common/named_builder.h"
#include "libpp/read/jfr/samples.h"

namespace opsift::jfr {

struct placed_stack {
    place leaf;
    stack_id callers = no<stack_id>;
    bool is_cut = false;
};

class stack_placer {
public:
    // Borrows all three.
    stack_placer(chunk& from, named_builder& built, const read_request& request)
        : from_(from), built_(built), request_(request) {}

    placed_stack place_stack(value stack);

private:
    place place_frame(const java_frame& called);
    named_place name_method(value method);
    image_id image_of(std::string_view tier);

    chunk& from_;
    named_builder& built_;
    const read_request& request_;
    hash_map<value, placed_stack> stacks_;
    hash_map<value, named_place> methods_;
    hash_map<value, image_id> images_;
};

} // namespace opsift::jfr
