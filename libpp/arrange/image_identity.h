// Which entries of a profile's image table are one and the same in a report.
#pragma once

#include "libpp/model/profile.h"

namespace opsift {

struct image_identity {
    id_vector<image_id, image_id> same_image; // stands for all entries for which is_one_image holds
    id_vector<image_id, image_id> same_name;  // stands for all entries of that name: an app
    id_vector<image_id, u32> rank;            // by name, then by the rest
    std::vector<image_id> sorted;             // in that order
};

image_identity identify_images(const profile& samples);

} // namespace opsift
