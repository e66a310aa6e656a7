#include "libpp/name/given_places.h"

#include "libutil++/key_sort.h"

namespace opsift {

void given_places::add(image_id where, u64 place) {
    image_id& first = first_uses_[static_cast<size_t>(place)].image;
    if (first == no<image_id>)
        first = where;
    else if (first == where || !later_uses_.try_emplace(pair_key(where, place)).second)
        return;
    of_image_[where].push_back(static_cast<u32>(place));
}

// Many places share a name, which is then compared as text only once.
id_vector<string_id, u32> given_places::rank_names(workers pool) const {
    id_vector<string_id, u32> ranks(samples_.strings.size());
    std::vector<string_id> names;
    for (size_t place = 0; place < first_uses_.size(); ++place)
        if (const string_id name = samples_.names[place].name;
            first_uses_[place].image != no<image_id> && std::exchange(ranks[name], 1) == 0)
            names.push_back(name);
    u32 next = 0;
    for (const u32 at : sort_by_keys(pool, names.size(),
                                     {{.text = [&](u32 name) { return samples_.strings[names[name]]; }}}))
        ranks[names[at]] = next++;
    return ranks;
}

void given_places::sort(workers pool) {
    const id_vector<string_id, u32> ranks = rank_names(pool);
    for (std::vector<u32>& places : of_image_) {
        if (places.size() < 2)
            continue;
        const auto place = [&](u32 at) -> const named_place& { return samples_.names[places[at]]; };
        const std::vector<sort_key> keys{
            {.number = [&](u32 at) { return ranks[place(at).name]; }},
            {.number = [&](u32 at) { return place(at).start; }},
            {.number = [&](u32 at) { return place(at).address; }},
            {.number = [&](u32 at) { return place(at).file == string_id::empty; }},
            {.number = [&](u32 at) { return place(at).line; }},
            {.text = [&](u32 at) { return samples_.strings[place(at).file]; }},
        };
        places = sorted_by_keys(pool, places, keys);
    }
}

} // namespace opsift
