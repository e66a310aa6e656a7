#include "libpp/read/coarsener.h"

#include "libpp/model/frame_offset.h"
#include "libpp/model/profile_builder.h"

namespace opsift {

// From the offsets of one profile to those that stand for them. A binary is opened only if it is asked about.
class coarsener::offset_map {
public:
    offset_map(coarsener& owner, const profile& samples, profile_builder& coarse)
        : owner_(owner), samples_(samples), coarse_(coarse), binaries_(samples.images.size()) {}

    void apply(image_id where, std::span<u64> offsets) {
        const image& entry = samples_.images[where];
        if (entry.offsets == addressing::named)
            for (u64& offset : offsets)
                offset = coarse_.add_name(coarse_name(samples_.names[offset]));
        else if (owner_.finest_ == granularity::image)
            std::ranges::fill(offsets, 0);
        else
            apply_symbols(entry, binaries_[where], offsets);
    }

private:
    struct binary {
        const symbol_source* source = nullptr;
        stand_ins* known = nullptr;
    };

    named_place coarse_name(const named_place& given) const {
        return owner_.finest_ == granularity::image
                   ? named_place{}
                   : named_place{.address = given.start, .start = given.start, .name = given.name};
    }

    void apply_symbols(const image& entry, binary& opened, std::span<u64> offsets) {
        if (opened.source == nullptr) {
            opened.source = &owner_.files_->symbols_of(entry, workers{1});
            opened.known = &owner_.stand_ins_of(*opened.source);
        }
        symbols_.resize(offsets.size());
        opened.source->find(offsets, symbols_);
        for (size_t at = 0; at < offsets.size(); ++at) {
            std::atomic<u64>& slot =
                (*opened.known)[std::min<size_t>(symbols_[at], opened.known->size() - 1)];
            u64 first = slot.load(std::memory_order_relaxed);
            if (first != 0 || !slot.compare_exchange_strong(first, offsets[at] + 1))
                offsets[at] = first - 1;
        }
    }

    coarsener& owner_;
    const profile& samples_;
    profile_builder& coarse_;
    id_vector<image_id, binary> binaries_;
    std::vector<u32> symbols_;
};

coarsener::stand_ins& coarsener::stand_ins_of(const symbol_source& source) {
    const std::scoped_lock lock(mutex_);
    return stand_ins_.try_emplace(&source, size_t{source.symbol_count()} + 1).first->second;
}

void coarsener::apply(profile& samples) {
    if (finest_ == granularity::address)
        return;
    // It gets the handles of `samples`, and only its names, stacks and slices are used.
    profile_builder coarse;
    offset_map stand_in(*this, samples, coarse);

    const id_vector<stack_id, u8> is_used =
        find_used_frames(samples.slices, {samples.stacks.begin(), samples.stacks.end()});
    id_vector<stack_id, stack_id> stacks(samples.stacks.size());
    const auto stack_of = [&](stack_id id) { return id == no<stack_id> ? id : stacks[id]; };
    for (const stack_id id : samples.stacks.ids()) {
        if (is_used[id] == 0)
            continue;
        const frame& entry = samples.stacks[id];
        u64 offset = offset_to_name(samples, entry);
        stand_in.apply(entry.image, {&offset, 1});
        stacks[id] = coarse.add_frame({offset, entry.image, stack_of(entry.parent)});
    }

    std::vector<u64> offsets;
    for (slice& part : samples.slices) {
        const slice_id target = coarse.add_slice(part.key, part.counter);
        const std::vector<cell> cells = std::move(part.cells);
        offsets.resize(cells.size());
        std::ranges::transform(cells, offsets.begin(), &cell::offset);
        stand_in.apply(part.key.image, offsets);
        for (size_t at = 0; at < cells.size(); ++at)
            coarse.add_cell(target,
                            {offsets[at], cells[at].value, stack_of(cells[at].callers), cells[at].when});
    }

    for (edge_slice& part : samples.edges)
        for (edge& entry : part.edges) {
            stand_in.apply(part.from_image, {&entry.from, 1});
            stand_in.apply(part.key.image, {&entry.to, 1});
        }

    profile merged = std::move(coarse).finish();
    samples.names = std::move(merged.names);
    samples.stacks = std::move(merged.stacks);
    samples.slices = std::move(merged.slices);
}

} // namespace opsift
