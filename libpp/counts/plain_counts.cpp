#include "libpp/counts/plain_counts.h"

#include "libutil++/hash.h"

#include <queue>

namespace opsift {

void for_each_call(const profile& samples, const profile_part& chosen, const call_visitor& visit) {
    for (const edge_slice* part : chosen.edges)
        for (const edge& entry : part->edges)
            visit({part->from_image, entry.from}, {part->key.image, entry.to}, entry.value);

    hash_map<stack_id, cost> weights;
    // Parents come before their children, so from the top down each stack has all its weight when it is
    // taken.
    std::priority_queue<stack_id> waiting;
    const auto call = [&](stack_id callers, code_place callee, cost weight) {
        if (callers == no<stack_id>)
            return;
        visit({samples.stacks[callers].image, samples.stacks[callers].offset}, callee, weight);
        if (samples.stacks[callers].parent == no<stack_id>)
            return;
        const auto [sum, is_new] = weights.try_emplace(callers);
        sum->second += weight;
        if (is_new)
            waiting.push(callers);
    };

    for (const slice* part : chosen.slices)
        for (const cell& entry : part->cells)
            call(entry.callers, {part->key.image, entry.offset}, entry.value);
    while (!waiting.empty()) {
        const stack_id stack = waiting.top();
        waiting.pop();
        const frame& innermost = samples.stacks[stack];
        call(innermost.parent, {innermost.image, innermost.offset}, weights[stack]);
    }
}

} // namespace opsift
