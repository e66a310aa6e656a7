// Edges, and stacks taken apart into calls, which is all that sessions and gmon files can hold of them.
#pragma once

#include "libpp/model/profile.h"

#include <functional>
#include <vector>

namespace opsift {

struct code_place {
    image_id image{};
    u64 offset = 0;
};

// Some of a profile.
struct profile_part {
    std::vector<const slice*> slices;
    std::vector<const edge_slice*> edges;
};

using call_visitor = std::function<void(code_place caller, code_place callee, cost value)>;

// As operf counts: a sample counts for each adjacent pair of its frames, and return addresses stay as they
// are. A pair may come several times.
void for_each_call(const profile& samples, const profile_part& chosen, const call_visitor& visit);

} // namespace opsift
