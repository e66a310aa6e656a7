#include "libpp/arrange/image_identity.h"

#include <algorithm>

namespace opsift {

image_identity identify_images(const profile& samples) {
    const auto& images = samples.images;
    image_identity identity;
    identity.same_image.resize(images.size());
    identity.same_name.resize(images.size());
    identity.rank.resize(images.size());
    for (const image_id id : images.ids())
        identity.sorted.push_back(id);
    std::ranges::sort(identity.sorted,
                      [&](image_id left, image_id right) { return images[left] < images[right]; });

    image_id previous = no<image_id>;
    u32 rank = 0;
    for (const image_id id : identity.sorted) {
        const bool has_same_name = previous != no<image_id> && images[previous].name == images[id].name;
        const bool is_same = has_same_name && is_one_image(images[previous], images[id]);
        identity.same_name[id] = has_same_name ? identity.same_name[previous] : id;
        identity.same_image[id] = is_same ? identity.same_image[previous] : id;
        identity.rank[id] = rank++;
        previous = id;
    }
    return identity;
}

} // namespace opsift
