// The engine between readers and reports. It sorts slices into classes, the columns of a report, and
// inverts them: recordings are filed by program, but a report goes image by image, opening each binary once.
// The work is one sort of the slices; cells are not touched.
#pragma once

#include "libpp/arrange/image_identity.h"
#include "libpp/arrange/measure.h"

#include <span>
#include <vector>

namespace opsift {

struct arrange_options {
    axes kept = {true, true, true, true, true}; // the others are merged
    measure_options measures;
    bool merges_libraries = false; // every image is its own app
    bool orders_by_thread = false; // tgid and tid come before cpu in the order of classes
};

struct placed_slice {
    u32 index = 0; // among the slices that were arranged
    class_id of{};
    image_id app{};
};

// The slices of one image and one app, in class order.
struct inverted_profile {
    image_id image{};
    image_id app{};
    u32 first = 0;
    u32 count = 0;
};

struct arrangement {
    id_vector<class_id, profile_class> classes;
    measure_table measured;
    std::vector<placed_slice> slices;       // by image, app and class
    std::vector<inverted_profile> inverted; // by image and app
    std::vector<placed_slice> edges;        // as in profile::edges
    bool has_several_apps = false;          // in any one class

    std::span<const placed_slice> slices_of(const inverted_profile& part) const {
        return std::span(slices).subspan(part.first, part.count);
    }
};

// Arranges `slices`, which refer to the tables of `samples`, and the edges of `samples`.
arrangement arrange_profiles(const profile& samples, std::span<const slice> slices,
                             const image_identity& identity, const arrange_options& options);

} // namespace opsift
