#include "libpp/report/page/class_parts.h"

#include "libpp/report/page/line_tree.h"
#include "libutil++/numbering.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace opsift {

class_parts find_parts(const report& built, const strip_list& strips, axes separated, size_t most_choices) {
    const cost_ranker rank_of(built);
    text_numbering comms; // inputs that were added up may each have the same name
    numbering<std::tuple<input_id, i32, i32, i32, u32>> numbers;
    std::vector<profile_class> candidates;
    std::vector<u64> ranks;
    id_vector<class_id, u32> of_class;
    for (const class_id id : built.classes.ids()) {
        profile_class key = built.classes[id];
        key.tgid = separated.tgid ? key.tgid : all;
        key.tid = separated.tid ? key.tid : all;
        const u32 comm = key.comm == no<string_id> ? no_key : comms.add(built.source->strings[key.comm]);
        const u32 number = numbers.add({key.input, key.tgid, key.tid, key.cpu, comm});
        if (number == candidates.size()) {
            candidates.push_back(std::move(key));
            ranks.push_back(0);
        }
        ranks[number] += rank_of(id, built.totals[id]);
        of_class.add(number);
    }

    std::vector<u32> kept(candidates.size());
    std::iota(kept.begin(), kept.end(), 0);
    std::ranges::stable_sort(kept, std::greater(), [&](u32 at) { return ranks[at]; });
    kept.resize(std::min(kept.size(), most_choices));
    std::ranges::sort(kept);

    class_parts made{.choices_left_out = candidates.size() - kept.size()};
    std::vector<u32> choices(candidates.size(), no_key);
    for (const u32 at : kept) {
        choices[at] = static_cast<u32>(made.choices.size());
        made.choices.push_back(candidates[at]);
    }
    numbering<std::pair<u32, u32>> parts;
    for (const class_id id : built.classes.ids())
        made.of_class.add(parts.add({strips.of_class[id], choices[of_class[id]]}));
    for (const auto& [strip, choice] : parts.keys())
        made.parts.push_back({strip, choice});
    return made;
}

} // namespace opsift
