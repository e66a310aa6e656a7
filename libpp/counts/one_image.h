// The samples of one image and one event, which is all that gprof, a compiler or a linker takes.
#pragma once

#include "libpp/counts/plain_counts.h"

#include <optional>

namespace opsift {

enum class likeness {
    exact, // one path, and one sampling rate
    loose, // one build at any path, and one event at any rate
};

struct image_selection {
    image_id image{};
    id_vector<image_id, u8> is_own; // the entries of the profile's table that stand for it
    std::vector<const slice*> samples;
    profile_part calls; // those whose stacks may hold calls within the image
};

// Tries without dependent images, and then with them. Nothing if neither leaves exactly one image and event.
std::optional<image_selection> select_one_image(const profile& samples, likeness wanted);

// The slices that it chose among.
std::vector<const slice*> candidate_slices(const profile& samples);

// For a sample_scale. Where periods vary, counts are of samples of the mean period, or for an event of time
// of a fixed one.
double period_of_count(const profile& samples, const image_selection& chosen);

} // namespace opsift
