// Every symbol that a place could get has a *slot*: for each image, those of its binaries, those that the
// input names, and one for the rest. Places get slots; the slots in use then become the report's symbols.
#include "libpp/name/naming.h"

#include "libpp/name/given_places.h"
#include "libutil++/hash.h"

#include <array>

namespace opsift {
namespace {

constexpr size_t batch_size = 1024;
constexpr size_t places_a_task = 32768;

struct given_name {
    std::string_view name;
    u64 start = 0;
    const named_place* first = nullptr; // the lowest of its places
};

struct binary_slots {
    const symbol_source* source = nullptr;
    u32 first = 0;
};

struct image_slots {
    image_id image{};
    std::vector<binary_slots> binaries;
    std::vector<given_name> given;
    u32 first_given = 0;
    u32 rest = 0;
};

// For sources with equally many symbols. Sessions record no build id that would tell.
bool have_same_code(const symbol_source& left, const symbol_source& right) {
    for (u32 index = 0; index < left.symbol_count(); ++index) {
        const symbol_entry one = left.symbol(index);
        const symbol_entry other = right.symbol(index);
        if (one.name != other.name || one.address != other.address || left.code(index) != right.code(index))
            return false;
    }
    return true;
}

class namer {
public:
    namer(const profile& samples, const image_identity& identity, workers pool)
        : samples_(samples), identity_(identity), pool_(pool), is_used_(samples.images.size()),
          first_slot_(samples.images.size()), rest_slot_(samples.images.size()), given_(samples) {
        result_.sources.resize(samples.images.size());
    }

    naming run(symbol_finder& files) && {
        survey();
        given_.sort(pool_);
        open_binaries(files);
        lay_out_slots();
        name_cells();
        name_frames();
        make_symbols();
        return std::move(result_);
    }

private:
    bool is_named(image_id id) const { return samples_.images[id].offsets == addressing::named; }

    // Finds the frames, images and named places that the slices lead to.
    void survey() {
        auto& of_frames = result_.of_frames;
        of_frames.resize(samples_.stacks.size(), no<symbol_id>);
        result_.first_cells.push_back(0);
        for (const slice& part : samples_.slices) {
            result_.first_cells.push_back(result_.first_cells.back() + part.cells.size());
            is_used_[part.key.image] = 1;
            if (is_named(part.key.image))
                for (const cell& entry : part.cells)
                    given_.add(identity_.same_image[part.key.image], entry.offset);
            if (!of_frames.empty())
                for (const cell& entry : part.cells)
                    if (entry.callers != no<stack_id>)
                        of_frames[entry.callers] = symbol_id{};
        }
        for (size_t index = of_frames.size(); index-- > 0;) {
            if (of_frames[static_cast<stack_id>(index)] == no<symbol_id>)
                continue;
            const frame& entry = samples_.stacks[static_cast<stack_id>(index)];
            is_used_[entry.image] = 1;
            if (is_named(entry.image))
                given_.add(identity_.same_image[entry.image], entry.offset);
            if (entry.parent != no<stack_id>)
                of_frames[entry.parent] = symbol_id{};
        }
    }

    void open_binaries(symbol_finder& files) {
        std::vector<const image*> wanted;
        for (const image_id id : identity_.sorted)
            if (is_used_[id] != 0 && !is_named(id))
                wanted.push_back(&samples_.images[id]);
        files.prepare(wanted, pool_);
        for (const image_id id : identity_.sorted)
            if (is_used_[id] != 0 && !is_named(id))
                result_.sources[id] = &files.symbols_of(samples_.images[id], pool_);
    }

    void lay_out_slots() {
        const std::vector<image_id>& sorted = identity_.sorted;
        for (auto first = sorted.begin(), last = first; first != sorted.end(); first = last) {
            image_slots slots{.image = identity_.same_image[*first]};
            for (; last != sorted.end() && identity_.same_image[*last] == slots.image; ++last)
                if (result_.sources[*last] != nullptr)
                    first_slot_[*last] = add_binary(slots, *result_.sources[*last]);
            add_given_names(slots);
            slots.rest = slot_count_++;
            std::for_each(first, last, [&](image_id id) { rest_slot_[id] = slots.rest; });
            images_.push_back(std::move(slots));
        }
    }

    // Copies of one build, as in two archives, have the same symbols.
    u32 add_binary(image_slots& slots, const symbol_source& source) {
        const image& entry = samples_.images[slots.image];
        for (const binary_slots& known : slots.binaries)
            if (known.source == &source ||
                (known.source->symbol_count() == source.symbol_count() &&
                 ((!entry.build_id.empty() && !entry.is_kernel) || have_same_code(*known.source, source))))
                return known.first;
        slots.binaries.push_back({&source, slot_count_});
        slot_count_ += source.symbol_count();
        return slots.binaries.back().first;
    }

    void add_given_names(image_slots& slots) {
        slots.first_given = slot_count_;
        std::vector<u64> unnamed;
        for (const u64 index : given_.in(slots.image)) {
            const named_place& entry = samples_.names[index];
            if (entry.name == string_id::empty) {
                unnamed.push_back(index);
                continue;
            }
            if (slots.given.empty() || slots.given.back().first->name != entry.name ||
                slots.given.back().start != entry.start)
                slots.given.push_back({samples_.strings[entry.name], entry.start, &entry});
            given_.slot(slots.image, index) = slots.first_given + static_cast<u32>(slots.given.size() - 1);
        }
        slot_count_ += static_cast<u32>(slots.given.size());
        if (!slots.given.empty() && !slots.binaries.empty())
            prefer_binary_symbols(slots);
        for (const u64 index : unnamed)
            given_.slot(slots.image, index) = slot_count_;
    }

    // A function is one symbol even if the binary names some of its samples and the input others, as with
    // its inlined copies.
    void prefer_binary_symbols(const image_slots& slots) {
        text_map<std::string_view, u32> first_of_name;
        for (u32 index = 0; index < slots.given.size(); ++index)
            first_of_name.try_emplace(slots.given[index].name, index);
        hash_map<u32, u32> replacements;
        for (const binary_slots& binary : slots.binaries)
            for (u32 index = 0; index < binary.source->symbol_count(); ++index) {
                const symbol_entry entry = binary.source->symbol(index);
                const auto known = first_of_name.find(entry.name);
                if (known == first_of_name.end())
                    continue;
                for (u32 at = known->second; at < slots.given.size() && slots.given[at].name == entry.name;
                     ++at)
                    if (slots.given[at].start == 0 || slots.given[at].start == entry.address)
                        replacements.try_emplace(slots.first_given + at, binary.first + index);
            }
        for (const u32 index : given_.in(slots.image)) {
            u32& slot = given_.slot(slots.image, index);
            if (const auto known = replacements.find(slot); known != replacements.end())
                slot = known->second;
        }
    }

    void find_slots(image_id where, std::span<const u64> offsets, std::span<u32> slots) {
        if (const symbol_source* source = result_.sources[where]) {
            source->find(offsets, slots);
            for (u32& slot : slots)
                slot = slot == symbol_source::uncovered ? rest_slot_[where] : first_slot_[where] + slot;
        } else {
            for (size_t at = 0; at < offsets.size(); ++at)
                slots[at] = given_.slot(identity_.same_image[where], offsets[at]);
        }
    }

    void name_cells() {
        const std::vector<size_t>& firsts = result_.first_cells;
        resize_populated(pool_, result_.of_cells, firsts.back());
        parallel_ranges(pool_, firsts.back(), places_a_task, [&](size_t at, size_t end) {
            std::array<u64, batch_size> offsets;
            std::array<u32, batch_size> slots;
            while (at < end) {
                const size_t index = std::ranges::upper_bound(firsts, at) - firsts.begin() - 1;
                const slice& part = samples_.slices[index];
                const size_t count = std::min({batch_size, end - at, firsts[index + 1] - at});
                for (size_t next = 0; next < count; ++next)
                    offsets[next] = part.cells[at - firsts[index] + next].offset;
                find_slots(part.key.image, {offsets.data(), count}, {slots.data(), count});
                for (size_t next = 0; next < count; ++next)
                    result_.of_cells[at++] = static_cast<symbol_id>(slots[next]);
            }
        });
    }

    void name_frames() {
        parallel_ranges(pool_, samples_.stacks.size(), places_a_task, [&](size_t at, size_t end) {
            std::array<u64, batch_size> offsets;
            std::array<u32, batch_size> slots;
            std::array<stack_id, batch_size> frames;
            while (at < end) {
                const image_id where = samples_.stacks[static_cast<stack_id>(at)].image;
                size_t count = 0;
                for (; at < end && count < batch_size; ++at) {
                    const auto id = static_cast<stack_id>(at);
                    if (samples_.stacks[id].image != where)
                        break;
                    frames[count] = id;
                    offsets[count] = offset_to_name(samples_, samples_.stacks[id]);
                    count += result_.of_frames[id] == no<symbol_id> ? 0 : 1;
                }
                find_slots(where, {offsets.data(), count}, {slots.data(), count});
                for (size_t next = 0; next < count; ++next)
                    result_.of_frames[frames[next]] = static_cast<symbol_id>(slots[next]);
            }
        });
    }

    void make_symbols() {
        // Indexed by slot; until now the places have held slots in place of symbols.
        id_vector<symbol_id, symbol_id> ids(slot_count_, no<symbol_id>);
        for (const symbol_id slot : result_.of_cells)
            ids[slot] = symbol_id{};
        for (const symbol_id slot : result_.of_frames)
            if (slot != no<symbol_id>)
                ids[slot] = symbol_id{};
        const auto used = static_cast<size_t>(std::ranges::count(ids, symbol_id{}));
        reserve_populated(pool_, result_.symbols, used);
        result_.first_places.reserve(used);
        for (const image_slots& slots : images_)
            add_symbols(slots, ids);
        describe_symbols();

        parallel_ranges(pool_, result_.of_cells.size(), 8 * places_a_task, [&](size_t begin, size_t end) {
            for (symbol_id& slot : std::span(result_.of_cells).subspan(begin, end - begin))
                slot = ids[slot];
        });
        for (symbol_id& slot : result_.of_frames)
            if (slot != no<symbol_id>)
                slot = ids[slot];
    }

    void describe_symbols() {
        parallel_ranges(pool_, result_.symbols.size(), 4 * batch_size, [&](size_t begin, size_t end) {
            for (size_t at = begin; at < end; ++at)
                if (symbol& entry = result_.symbols[static_cast<symbol_id>(at)]; entry.source) {
                    const symbol_entry found = entry.source->symbol(entry.source_index);
                    entry.raw_name = found.name;
                    entry.address = found.address;
                    entry.size = found.size;
                }
        });
    }

    void add_symbols(const image_slots& slots, id_vector<symbol_id, symbol_id>& ids) {
        const auto is_used = [&](u32 slot) { return ids[static_cast<symbol_id>(slot)] != no<symbol_id>; };
        const auto add = [&](u32 slot, symbol entry, const named_place* first = nullptr) {
            entry.image = slots.image;
            ids[static_cast<symbol_id>(slot)] = result_.symbols.add(entry);
            result_.first_places.push_back(first);
        };
        bool has_symbols = !given_.in(slots.image).empty();
        for (const auto& [source, first] : slots.binaries)
            for (u32 index = 0, count = source->symbol_count(); index < count; ++index) {
                has_symbols = true;
                if (is_used(first + index))
                    add(first + index, {.source_index = index, .source = source});
            }
        for (u32 index = 0; index < slots.given.size(); ++index)
            if (const given_name& entry = slots.given[index]; is_used(slots.first_given + index))
                add(slots.first_given + index, {.raw_name = entry.name, .address = entry.start}, entry.first);
        if (is_used(slots.rest))
            add(slots.rest, {.raw_name = no_symbols,
                             .name = no_symbols,
                             .kind = has_symbols ? symbol_kind::uncovered : symbol_kind::whole_image});
    }

    const profile& samples_;
    const image_identity& identity_;
    workers pool_;
    naming result_;
    id_vector<image_id, u8> is_used_;
    id_vector<image_id, u32> first_slot_; // of the entry's binary
    id_vector<image_id, u32> rest_slot_;
    given_places given_;
    std::vector<image_slots> images_;
    u32 slot_count_ = 0;
};

} // namespace

naming name_places(const profile& samples, const image_identity& identity, symbol_finder& files,
                   workers pool) {
    return namer(samples, identity, pool).run(files);
}

} // namespace opsift
