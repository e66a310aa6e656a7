// The places that an input names itself, by the image that they are used in, each with a number to fill in.
// A place is an index into profile::names.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/model/symbols.h"
#include "libutil++/hash.h"
#include "libutil++/parallel.h"

#include <span>

namespace opsift {

inline source_line given_line(const profile& samples, const named_place& given) {
    return given.file == string_id::empty
               ? source_line{}
               : source_line{&samples.strings[given.file], static_cast<u32>(given.line)};
}

// Borrows the profile.
class given_places {
public:
    explicit given_places(const profile& samples)
        : samples_(samples), of_image_(samples.images.size()), first_uses_(samples.names.size()) {}

    void add(image_id where, u64 place);

    // Puts those of each image in the order of their name, start, address and line.
    void sort(workers pool);

    std::span<const u32> in(image_id where) const { return of_image_[where]; }

    // Of a place that was added. Any thread may call it.
    u32& slot(image_id where, u64 place) {
        first_use& first = first_uses_[static_cast<size_t>(place)];
        return first.image == where ? first.slot : later_uses_.at(pair_key(where, place));
    }

private:
    struct first_use {
        image_id image = no<image_id>;
        u32 slot = 0;
    };

    id_vector<string_id, u32> rank_names(workers pool) const;

    const profile& samples_;
    id_vector<image_id, std::vector<u32>> of_image_;
    // Few places are used in two images, and only those need hashing.
    std::vector<first_use> first_uses_;
    hash_map<u64, u32> later_uses_;
};

} // namespace opsift
