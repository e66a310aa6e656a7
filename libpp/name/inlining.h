// The calls that were inlined at the places of a profile, and the frames that they add to its stacks.
#pragma once

#include "libpp/name/named_profile.h"
#include "libutil++/hash.h"

namespace opsift {

class inlined_places {
public:
    // Asks the binaries of `named`, which it borrows, and fills in its inlined_lines. Without `keeps_callers`
    // only the innermost function of a place counts.
    inlined_places(named_profile& named, bool keeps_callers, workers pool);

    // The inlined functions of an image, by name and start, and the slot of each, which is to be filled in.
    struct function {
        given_name given;
        u32 slot = 0;
    };
    std::span<function> functions_of(image_id where) { return images_[where].functions; }

    // Calls visit(frame) for the function that holds the place, and then for each that was inlined there.
    // Their symbols are slots, and their parents are that of `place`.
    template <class Visit>
    void for_each_frame(named_frame place, Visit visit) const {
        const image_chains& known = images_[place.at.image];
        const auto chain = known.chains.find(offset_to_name(*named_.source, place.at));
        if (chain == known.chains.end()) {
            visit(place);
            return;
        }
        for (const link& next : std::span(known.links).subspan(chain->second.first, chain->second.second))
            visit(named_frame{place.at,
                              next.function == holder ? place.symbol
                                                      : symbol_id{known.functions[next.function].slot},
                              next.line});
    }

    // The samples, with those frames.
    named_samples expand(const named_samples& plain) const;

private:
    static constexpr u32 holder = ~u32{0};

    // A function, at the line where it calls the next; the innermost at the place's own line.
    struct link {
        u32 function = holder;
        line_id line{};
    };
    struct image_chains {
        std::vector<function> functions;
        std::vector<link> links;
        hash_map<u64, std::pair<u32, u32>> chains; // by offset: the first of its links, and their number
    };

    void find_chains(image_id where, std::vector<u64> offsets, workers pool);

    named_profile& named_;
    bool keeps_callers_;
    id_vector<image_id, image_chains> images_;
};

} // namespace opsift
