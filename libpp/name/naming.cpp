// Places first get slots, which stand in the tables of symbols until the slots in use have been numbered.
#include "libpp/name/named_profile.h"

#include "libpp/name/given_places.h"
#include "libpp/name/inlining.h"
#include "libutil++/hash.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

namespace opsift {
namespace {

constexpr size_t batch_size = 1024;
constexpr size_t places_a_task = 32768;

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

// Adds the place that stands for a stack whose frames are all hidden.
frame add_hidden_place(profile& samples) {
    samples.names.push_back({.name = samples.strings.add("(hidden)")});
    return {samples.names.size() - 1, samples.images.add({.name = std::string(unknown_image),
                                                          .offsets = addressing::named,
                                                          .kind = image_kind::memory,
                                                          .has_path = false,
                                                          .stable_name = std::string(unknown_image)})};
}

class namer {
public:
    namer(named_profile& named, workers pool)
        : named_(named), samples_(*named.source), identity_(named.identity), result_(named.samples),
          pool_(pool), is_used_(samples_.images.size()), first_slot_(samples_.images.size()),
          rest_slot_(samples_.images.size()), given_(samples_) {}

    void run(naming_depth depth) {
        survey();
        given_.sort(pool_);
        find_first_lines();
        open_binaries();
        if (depth != naming_depth::symbols)
            inlined_.emplace(named_, depth == naming_depth::inlined_stacks, pool_);
        lay_out_slots();
        name_cells();
        name_frames();
        name_edges();
        named_.hidden.symbol =
            symbol_id{given_.slot(identity_.same_image[named_.hidden.at.image], named_.hidden.at.offset)};
        if (inlined_)
            result_ = inlined_->expand(result_);
        number_symbols();
    }

private:
    bool is_named(image_id id) const { return samples_.images[id].offsets == addressing::named; }

    void use(image_id where, u64 offset) {
        is_used_[where] = 1;
        if (is_named(where))
            given_.add(identity_.same_image[where], offset);
    }

    // Finds the frames, images and named places that the slices and the edges lead to.
    void survey() {
        result_.of_frames.resize(samples_.stacks.size());
        result_.drop_unused_frames();
        for (const stack_id id : samples_.stacks.ids())
            if (result_.of_frames[id] != no<symbol_id>)
                use(samples_.stacks[id].image, samples_.stacks[id].offset);
        use(named_.hidden.at.image, named_.hidden.at.offset);
        for (const edge_slice& part : samples_.edges)
            for (const edge& entry : part.edges) {
                use(part.from_image, entry.from);
                use(part.key.image, entry.to);
            }
        for (const slice& part : samples_.slices) {
            result_.first_cells.push_back(result_.first_cells.back() + part.cells.size());
            is_used_[part.key.image] = 1;
            if (is_named(part.key.image))
                for (const cell& entry : part.cells)
                    given_.add(identity_.same_image[part.key.image], entry.offset);
        }
    }

    void open_binaries() {
        symbol_finder& files = *named_.files;
        named_.sources.resize(samples_.images.size());
        std::vector<const image*> wanted;
        for (const image_id id : identity_.sorted)
            if (is_used_[id] != 0 && !is_named(id))
                wanted.push_back(&samples_.images[id]);
        files.prepare(wanted, pool_);
        for (const image_id id : identity_.sorted)
            if (is_used_[id] != 0 && !is_named(id))
                named_.sources[id] = &files.symbols_of(samples_.images[id], pool_);
    }

    void lay_out_slots() {
        const std::vector<image_id>& sorted = identity_.sorted;
        for (auto first = sorted.begin(), last = first; first != sorted.end(); first = last) {
            image_slots slots{.image = identity_.same_image[*first]};
            for (; last != sorted.end() && identity_.same_image[*last] == slots.image; ++last)
                if (named_.sources[*last] != nullptr)
                    first_slot_[*last] = add_binary(slots, *named_.sources[*last]);
            add_given_names(slots, {first, last});
            slots.rest = slot_count_++;
            std::for_each(first, last, [&](image_id id) { rest_slot_[id] = slots.rest; });
            named_.symbols.images.push_back(std::move(slots));
        }
    }

    // Copies of one build, as in two archives, have the same symbols.
    u32 add_binary(image_slots& slots, const symbol_source& source) {
        const image& entry = samples_.images[slots.image];
        for (const image_slots::binary& known : slots.binaries)
            if (known.source == &source ||
                (known.source->symbol_count() == source.symbol_count() &&
                 ((!entry.build_id.empty() && !entry.is_kernel) || have_same_code(*known.source, source))))
                return known.first;
        slots.binaries.push_back({&source, slot_count_});
        slots.has_names |= source.symbol_count() != 0;
        slot_count_ += source.symbol_count();
        return slots.binaries.back().first;
    }

    // An input may give the line at which a function starts, though all its samples are further down.
    void find_first_lines() {
        for (named_place entry : samples_.names)
            if (entry.start != 0 && entry.address == entry.start && entry.line != 0) {
                const u64 line = std::exchange(entry.line, 0);
                u64& first = first_lines_.try_emplace(entry, line).first->second;
                first = std::min(first, line);
            }
    }

    source_line first_line_of(named_place entry) const {
        const auto known = first_lines_.find({entry.start, entry.start, entry.name, entry.file});
        entry.line = known == first_lines_.end() ? entry.line : known->second;
        return given_line(samples_, entry);
    }

    // `entries` are those of the image table that the slots stand for.
    void add_given_names(image_slots& slots, std::span<const image_id> entries) {
        slots.first_given = slot_count_;
        std::vector<u32*> users; // the slot of each given place and inlined function
        std::vector<u32*> unnamed;
        const named_place* previous = nullptr;
        for (const u64 index : given_.in(slots.image)) {
            const named_place& entry = samples_.names[index];
            u32& slot = given_.slot(slots.image, index);
            slots.has_names |= index != named_.hidden.at.offset;
            if (entry.name == string_id::empty) {
                unnamed.push_back(&slot);
                continue;
            }
            if (!previous || previous->name != entry.name || previous->start != entry.start)
                slots.given.push_back({samples_.strings[entry.name], entry.start, first_line_of(entry)});
            previous = &entry;
            slot = slots.first_given + static_cast<u32>(slots.given.size() - 1);
            if (!slots.binaries.empty())
                users.push_back(&slot);
        }
        for (const image_id id : inlined_ ? entries : entries.first(0))
            for (inlined_places::function& inlined : inlined_->functions_of(id)) {
                inlined.slot = slots.first_given + static_cast<u32>(slots.given.size());
                slots.given.push_back(inlined.given);
                slots.has_names = true;
                users.push_back(&inlined.slot);
            }
        slot_count_ += static_cast<u32>(slots.given.size());
        if (!users.empty())
            join_namesakes(slots, users);
        for (u32* slot : unnamed)
            *slot = slot_count_;
    }

    // A function is one symbol even if a binary's table names some of its samples, and the input or the debug
    // information others, as with its inlined copies.
    static void join_namesakes(const image_slots& slots, std::span<u32* const> users) {
        text_map<std::string_view, std::vector<u32>> of_name;
        std::vector<u32> joined;
        for (u32 index = 0; index < slots.given.size(); ++index) {
            std::vector<u32>& namesakes = of_name[slots.given[index].name];
            namesakes.push_back(index);
            joined.push_back(slots.first_given +
                             *std::ranges::find(namesakes, slots.given[index].start,
                                                [&](u32 other) { return slots.given[other].start; }));
        }
        for (const image_slots::binary& binary : slots.binaries)
            for (u32 index = 0; index < binary.source->symbol_count(); ++index) {
                const symbol_entry entry = binary.source->symbol(index);
                if (const auto known = of_name.find(entry.name); known != of_name.end())
                    for (const u32 at : known->second)
                        if (joined[at] >= slots.first_given &&
                            (slots.given[at].start == 0 || slots.given[at].start == entry.address))
                            joined[at] = binary.first + index;
            }
        for (u32* slot : users)
            *slot = joined[*slot - slots.first_given];
    }

    void find_slots(image_id where, std::span<const u64> offsets, std::span<u32> slots) {
        if (const symbol_source* source = named_.sources[where]) {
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

    void name_edges() {
        // For each slice, the slots of its edges' callers and of their callees.
        std::vector<std::array<std::vector<u32>, 2>> slots(samples_.edges.size());
        parallel_for(pool_, 2 * slots.size(), [&](size_t task) {
            const edge_slice& part = samples_.edges[task / 2];
            const bool is_caller = task % 2 == 0;
            std::vector<u64> offsets(part.edges.size());
            std::ranges::transform(part.edges, offsets.begin(), is_caller ? &edge::from : &edge::to);
            slots[task / 2][task % 2].resize(offsets.size());
            find_slots(is_caller ? part.from_image : part.key.image, offsets, slots[task / 2][task % 2]);
        });
        size_t count = 0;
        for (const edge_slice& part : samples_.edges)
            count += part.edges.size();
        reserve_populated(pool_, named_.edges, count);
        for (u32 index = 0; index < slots.size(); ++index) {
            const edge_slice& part = samples_.edges[index];
            for (size_t at = 0; at < part.edges.size(); ++at)
                add_edges(index,
                          {{{{part.edges[at].from, part.from_image}, symbol_id{slots[index][0][at]}},
                            {{part.edges[at].to, part.key.image}, symbol_id{slots[index][1][at]}}}},
                          part.edges[at].value);
        }
    }

    // One edge, or with the calls that were inlined at its ends, several.
    void add_edges(u32 index, const std::array<named_frame, 2>& ends, cost value) {
        std::optional<named_frame> caller;
        const auto step = [&](const named_frame& next) {
            if (caller)
                named_.edges.push_back({index, caller->symbol, next.symbol, named_.place_of(*caller), value});
            caller = next;
        };
        for (const named_frame& end : ends)
            inlined_ ? inlined_->for_each_frame(end, step) : step(end);
    }

    template <class Visit>
    void for_each_slot(workers pool, Visit visit) {
        parallel_ranges(pool, result_.of_cells.size(), 8 * places_a_task, [&](size_t begin, size_t end) {
            for (symbol_id& slot : std::span(result_.of_cells).subspan(begin, end - begin))
                visit(slot);
        });
        for (symbol_id& slot : result_.of_frames)
            if (slot != no<symbol_id>)
                visit(slot);
        for (named_edge& entry : named_.edges) {
            visit(entry.caller);
            visit(entry.callee);
        }
        visit(named_.hidden.symbol);
    }

    void number_symbols() {
        id_vector<symbol_id, symbol_id> ids(slot_count_, no<symbol_id>); // by slot
        for_each_slot(workers{1}, [&](symbol_id slot) { ids[slot] = symbol_id{}; });
        named_.symbols.slots.reserve(static_cast<size_t>(std::ranges::count(ids, symbol_id{})));
        for (const symbol_id slot : ids.ids())
            if (ids[slot] != no<symbol_id>)
                ids[slot] = named_.symbols.slots.add(index_of(slot));
        for_each_slot(pool_, [&](symbol_id& slot) { slot = ids[slot]; });
    }

    named_profile& named_;
    const profile& samples_;
    const image_identity& identity_;
    named_samples& result_;
    workers pool_;
    id_vector<image_id, u8> is_used_;
    id_vector<image_id, u32> first_slot_; // of the entry's binary
    id_vector<image_id, u32> rest_slot_;
    given_places given_;
    hash_map<named_place, u64, hash_bytes> first_lines_; // by a place without its line
    std::optional<inlined_places> inlined_;
    u32 slot_count_ = 0;
};

} // namespace

named_profile name_profile(profile samples, naming_depth depth, symbol_finder& files, workers pool) {
    named_profile named{.files = &files};
    if (depth != naming_depth::images)
        named.hidden.at = add_hidden_place(samples);
    named.source = std::make_unique<profile>(std::move(samples));
    named.identity = identify_images(*named.source);
    named.samples.slices = named.source->slices;
    named.samples.frames = {named.source->stacks.begin(), named.source->stacks.end()};
    if (depth != naming_depth::images)
        namer(named, pool).run(depth);
    return named;
}

} // namespace opsift
