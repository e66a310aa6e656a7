// gmon.out, the profile that gprof reads: a histogram of one image's addresses, and its calls.
#pragma once

#include "libpp/counts/one_image.h"
#include "libpp/model/symbols.h"
#include "libutil++/files/output.h"

#include <map>
#include <utility>

namespace opsift {

// Addresses are link-time ones.
struct gmon_profile {
    bool is_64_bit = true;
    bool is_time = false;                    // each count stands for nanoseconds_of_count
    std::map<u64, u64> samples;              // an address with a count of 0 still widens the histogram
    std::map<std::pair<u64, u64>, u64> arcs; // by caller and callee
};

// Symbols with less than `threshold` percent of the image's samples get none.
gmon_profile make_gmon_profile(const profile& samples, const image_selection& chosen,
                               const symbol_source& symbols, double threshold);

// Counts too large for their fields go on in further records, which gprof adds up.
void write_gmon(const gmon_profile& counted, output& out);

} // namespace opsift
