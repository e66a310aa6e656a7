#include "libpp/model/profile_builder.h"

#include "libutil++/hash.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

namespace opsift {
namespace {

template <size_t Words>
struct packed {
    std::array<u64, Words> words;

    // The array's own comparison is a call of memcmp.
    bool operator==(const packed& other) const {
        u64 differences = 0;
        for (size_t at = 0; at < Words; ++at)
            differences |= words[at] ^ other.words[at];
        return differences == 0;
    }
};

packed<2> cell_key(slice_id target, const cell& entry) {
    return {entry.offset, pair_key(target, entry.callers)};
}

packed<6> whole_key(const slice_key& key, counter_id counted, image_id from_image, edge_kind kind = {}) {
    return {pair_key(key.input, key.event), pair_key(key.tgid, key.tid),   pair_key(key.cpu, key.comm),
            pair_key(key.app, key.image),   pair_key(from_image, counted), index_of(kind)};
}

template <class Map, class Key, class Make>
auto find_or_add(Map& map, const Key& key, Make make) {
    const auto [entry, is_new] = map.try_emplace(key);
    if (is_new)
        entry->second = make();
    return entry->second;
}

// Entries that differ in any of these stay apart.
auto event_key(const event& entry) {
    return std::tuple(entry.name, entry.count, entry.unit_mask, entry.has_twin);
}

// The handle in one profile of each entry of another's table.
template <class Id>
class translation {
public:
    template <class T, class Add>
    translation(const id_vector<Id, T>& table, Add add) {
        ids_.reserve(table.size());
        for (const T& entry : table)
            ids_.add(add(entry, *this));
    }
    Id operator()(Id id) const { return id == no<Id> ? id : ids_[id]; }

private:
    id_vector<Id, Id> ids_;
};

} // namespace

struct profile_builder::state {
    profile built;
    text_map<std::string_view, string_id> strings;
    std::map<decltype(event_key({})), event_id> events;
    std::map<image, image_id> images;
    hash_map<named_place, u64, hash_bytes> names;
    // An offset and its image and parent; return addresses apart, to keep the key at 16 bytes.
    std::array<hash_map<packed<2>, stack_id, hash_bytes>, 2> frames;
    hash_map<packed<6>, slice_id, hash_bytes> slices;
    hash_map<packed<2>, u32, hash_bytes> cells;
    hash_map<packed<6>, u32, hash_bytes> edge_slices;
    hash_map<packed<3>, size_t, hash_bytes> edges;
};

profile_builder::profile_builder() : state_(std::make_unique<state>()) {
    add_string("");
}

profile_builder::profile_builder(profile_builder&&) noexcept = default;
profile_builder& profile_builder::operator=(profile_builder&&) noexcept = default;
profile_builder::~profile_builder() = default;

string_id profile_builder::add_string(std::string_view text) {
    if (const auto known = state_->strings.find(text); known != state_->strings.end())
        return known->second;
    const std::string_view kept = current().string_bytes.keep(text);
    return state_->strings[kept] = current().strings.add(kept);
}

event_id profile_builder::add_event(const event& entry) {
    const event_id id =
        find_or_add(state_->events, event_key(entry), [&] { return current().events.add(entry); });
    current().events[id].period_varies |= entry.period_varies;
    current().events[id].has_periods &= entry.has_periods;
    current().events[id].counts_samples &= entry.counts_samples;
    current().events[id].is_exact &= entry.is_exact;
    if (current().events[id].unit.empty())
        current().events[id].unit = entry.unit;
    return id;
}

counter_id profile_builder::add_counter(const counter& entry) {
    auto& counters = current().counters;
    const auto known = std::ranges::find(counters, entry);
    return known == counters.end() ? counters.add(entry) : static_cast<counter_id>(known - counters.begin());
}

image_id profile_builder::add_image(const image& entry) {
    return find_or_add(state_->images, entry, [&] { return current().images.add(entry); });
}

u64 profile_builder::add_name(const named_place& entry) {
    return find_or_add(state_->names, entry, [&] {
        current().names.push_back(entry);
        return current().names.size() - 1;
    });
}

stack_id profile_builder::add_frame(const frame& entry) {
    return find_or_add(state_->frames[entry.is_return_address ? 1 : 0],
                       packed<2>{entry.offset, pair_key(entry.image, entry.parent)},
                       [&] { return current().stacks.add(entry); });
}

slice_id profile_builder::add_slice(const slice_key& key, counter_id counted) {
    return find_or_add(state_->slices, whole_key(key, counted, no<image_id>), [&] {
        current().slices.push_back({key, counted});
        return static_cast<slice_id>(current().slices.size() - 1);
    });
}

void profile_builder::add_edges(edge_slice part) {
    const std::vector<edge> added = std::exchange(part.edges, {});
    const u32 target =
        find_or_add(state_->edge_slices, whole_key(part.key, part.counter, part.from_image, part.kind), [&] {
            current().edges.push_back(part);
            return static_cast<u32>(current().edges.size() - 1);
        });
    std::vector<edge>& edges = current().edges[target].edges;
    for (const edge& entry : added) {
        const auto [known, is_new] =
            state_->edges.try_emplace(packed<3>{target, entry.from, entry.to}, edges.size());
        if (is_new)
            edges.push_back(entry);
        else
            edges[known->second].value += entry.value;
    }
}

void profile_builder::add_cell(slice_id target, const cell& entry) {
    std::vector<cell>& cells = current().slices[index_of(target)].cells;
    if (entry.when != no<span_id>) [[unlikely]]
        return cells.push_back(entry);
    const auto [known, is_new] =
        state_->cells.try_emplace(cell_key(target, entry), static_cast<u32>(cells.size()));
    if (is_new)
        cells.push_back(entry);
    else
        cells[known->second].value += entry.value;
}

// Most cells are known. Each step has the memory of the next one on its way.
void profile_builder::add_cells(std::span<const std::pair<slice_id, cell>> batch) {
    for (const auto& [target, entry] : batch)
        state_->cells.prefetch(cell_key(target, entry));
    std::vector<std::pair<cost*, cost>> known;
    std::vector<const std::pair<slice_id, cell>*> unknown;
    known.reserve(batch.size());
    for (const auto& next : batch) {
        const auto& [target, entry] = next;
        if (const auto found = state_->cells.find(cell_key(target, entry));
            found != state_->cells.end() && entry.when == no<span_id>) {
            known.emplace_back(&current().slices[index_of(target)].cells[found->second].value, entry.value);
            __builtin_prefetch(known.back().first);
        } else {
            unknown.push_back(&next);
        }
    }
    for (const auto& [sum, value] : known)
        *sum += value;
    // Last, since they move the cells.
    for (const auto* next : unknown)
        add_cell(next->first, next->second);
}

void profile_builder::absorb(const profile& other) {
    const translation string_of(other.strings,
                                [&](std::string_view text, auto&) { return add_string(text); });
    const translation event_of(other.events, [&](const event& entry, auto&) { return add_event(entry); });
    const translation counter_of(other.counters,
                                 [&](const counter& entry, auto&) { return add_counter(entry); });
    const translation image_of(other.images, [&](const image& entry, auto&) { return add_image(entry); });

    std::vector<u64> name_of;
    for (named_place place : other.names) {
        place.name = string_of(place.name);
        place.file = string_of(place.file);
        name_of.push_back(add_name(place));
    }
    const auto offset_of = [&](image_id where, u64 offset) {
        return other.images[where].offsets == addressing::named ? name_of[offset] : offset;
    };

    const translation stack_of(other.stacks, [&](const frame& entry, const translation<stack_id>& so_far) {
        return add_frame({offset_of(entry.image, entry.offset), image_of(entry.image), so_far(entry.parent),
                          entry.is_return_address});
    });

    const auto key_of = [&](slice_key key) {
        key.event = event_of(key.event);
        key.comm = string_of(key.comm);
        key.app = image_of(key.app);
        key.image = image_of(key.image);
        return key;
    };
    for (const edge_slice& part : other.edges) {
        edge_slice own{key_of(part.key), counter_of(part.counter), image_of(part.from_image), part.edges,
                       part.kind};
        for (edge& entry : own.edges)
            entry = {offset_of(part.from_image, entry.from), offset_of(part.key.image, entry.to),
                     entry.value};
        add_edges(std::move(own));
    }

    std::vector<std::pair<slice_id, cell>> batch;
    for (const slice& part : other.slices) {
        const slice_id target = add_slice(key_of(part.key), counter_of(part.counter));
        for (const cell& entry : part.cells) {
            batch.push_back(
                {target,
                 {offset_of(part.key.image, entry.offset), entry.value, stack_of(entry.callers),
                  entry.when == no<span_id> ? entry.when : current().spans.add(other.spans[entry.when])}});
            if (batch.size() == cells_a_batch) {
                add_cells(batch);
                batch.clear();
            }
        }
    }
    add_cells(batch);
}

profile& profile_builder::current() {
    return state_->built;
}

profile profile_builder::finish() && {
    profile built = std::move(state_->built);
    state_.reset();
    return built;
}

} // namespace opsift
