// Works out the parts of a code_profile.
#pragma once

#include "libpp/counts/code_profile.h"
#include "libpp/counts/one_image.h"
#include "libpp/model/symbols.h"

#include <functional>

namespace opsift {

// The chosen samples, and their binary.
struct code_input {
    const profile& samples;
    const image_selection& chosen;
    // For each of the image's entries that is `is_own`, what turns its offsets into addresses.
    id_vector<image_id, const symbol_source*> sources;
    const symbol_source& symbols; // its offsets are addresses
    sample_scale scale;
    workers pool;

    // branch_count::outside for another image.
    u64 address_of(image_id where, u64 offset) const {
        return sources[where] ? sources[where]->address_of(offset) : branch_count::outside;
    }

    u32 symbol_at(u64 address) const {
        u32 index = symbol_source::uncovered;
        if (address != branch_count::outside)
            symbols.find({&address, 1}, {&index, 1});
        return index;
    }

    // The function that a jump to the address calls; empty if none starts there.
    std::string_view function_entered_at(u64 address) const;
};

// These two come first.
void count_addresses(const code_input& in, code_profile& counted);
void count_branches(const code_input& in, code_profile& counted);

// With `has_plain_discriminators`, LLVM has not packed factors into them.
void count_lines(const code_input& in, bool has_plain_discriminators, code_profile& counted);
void count_functions(const code_input& in, code_profile& counted);
void count_calls(const code_input& in, code_profile& counted);
void count_variables(const code_input& in, const std::function<bool(u64 address)>& is_code,
                     code_profile& counted);

} // namespace opsift
