// The reader of a page can choose a strip, or one of the classes of --separate, and keep it from event to
// event. The report's classes that no such choice tells apart are one part, and the page holds costs by part.
#pragma once

#include "libpp/report/page/strips.h"

namespace opsift {

struct class_parts {
    // Each is ~0 if there is none.
    struct part {
        u32 strip = 0;
        u32 choice = 0;
    };

    std::vector<profile_class> choices; // with only the separated axes, in the order of the classes
    size_t choices_left_out = 0;
    std::vector<part> parts;
    id_vector<class_id, u32> of_class;
};

// The `most_choices` heaviest can be chosen.
class_parts find_parts(const report& built, const strip_list& strips, axes separated, size_t most_choices);

} // namespace opsift
