// Goes through the cells of one inverted profile on several threads. Each thread looks at all of them and
// takes those of its own symbols, so it adds to its own rows and needs no lock and no merge.
#pragma once

#include "libpp/report/build/passes.h"

#include <array>

namespace opsift {

class cell_walk {
public:
    // Borrows all three.
    cell_walk(const report_input& in, const report& built, const inverted_profile& part)
        : in_(in), members_(in.arranged.slices_of(part)) {
        const auto& rank = in.named.identity.rank;
        const auto own = std::ranges::equal_range(built.symbols, rank[part.image], {},
                                                  [&](const symbol& entry) { return rank[entry.image]; });
        first_symbol_ = static_cast<u32>(own.begin() - built.symbols.begin());
        symbol_count_ = static_cast<u32>(own.size());
        for (const placed_slice& member : members_)
            cell_count_ += in.samples.of_slice(member.index).size();
    }

    // Of the image; not all of them have cells in this app.
    u32 first_symbol() const { return first_symbol_; }
    u32 symbol_count() const { return symbol_count_; }
    size_t cell_count() const { return cell_count_; }

    // Calls visit(member, ids, positions) with the symbols of a slice's cells, and the positions of some of
    // those. Each symbol's cells come in order.
    template <class Visit>
    void run(Visit visit) const {
        // With more threads, looking would be most of the work.
        const size_t tasks = std::clamp<size_t>(cell_count_ / 16384, 1, std::min(in_.asked.pool.count, 8U));
        parallel_ranges(in_.asked.pool, symbol_count_, std::max<size_t>(chunk_count(symbol_count_, tasks), 1),
                        [&](size_t begin, size_t end) {
                            std::array<u32, 1024> positions;
                            for (const placed_slice& member : members_) {
                                const std::span<const symbol_id> ids = in_.samples.of_slice(member.index);
                                for (size_t at = 0; at < ids.size();) {
                                    size_t count = 0;
                                    for (const size_t last = std::min(ids.size(), at + positions.size());
                                         at < last; ++at) {
                                        positions[count] = static_cast<u32>(at);
                                        count +=
                                            index_of(ids[at]) - first_symbol_ - begin < end - begin ? 1 : 0;
                                    }
                                    visit(member, ids, std::span<const u32>(positions.data(), count));
                                }
                            }
                        });
    }

private:
    const report_input& in_;
    std::span<const placed_slice> members_;
    u32 first_symbol_ = 0;
    u32 symbol_count_ = 0;
    size_t cell_count_ = 0;
};

} // namespace opsift
