// gmon.out, the profile that gprof reads: a histogram of one image's addresses, and its calls.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/model/symbols.h"
#include "libpp/write/plain_counts.h"
#include "libutil++/files/output.h"

#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace opsift {

// The slices of one image and one event.
struct gmon_selection {
    image_id image{};
    std::vector<const slice*> samples;
    profile_part calls; // those whose stacks may hold calls within the image
};

// Tries without dependent images, and then with them. Nothing if neither leaves exactly one image and event.
std::optional<gmon_selection> select_for_gmon(const profile& samples);

// Addresses are link-time ones.
struct gmon_profile {
    bool is_64_bit = true;
    bool is_time = false;                    // each count stands for nanoseconds_of_count
    std::map<u64, u64> samples;              // an address with a count of 0 still widens the histogram
    std::map<std::pair<u64, u64>, u64> arcs; // by caller and callee
};

// Symbols with less than `threshold` percent of the image's samples get none. Where periods vary, the counts
// are of samples of the mean period, or for an event of time of a fixed one.
gmon_profile make_gmon_profile(const profile& samples, const gmon_selection& chosen,
                               const symbol_source& symbols, double threshold);

// Counts too large for their fields go on in further records, which gprof adds up.
void write_gmon(const gmon_profile& counted, output& out);

} // namespace opsift
