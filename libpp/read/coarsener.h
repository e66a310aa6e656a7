// Merges the places of a profile that a report will not tell apart. A sum of many inputs then grows with
// their distinct symbols, and not with their addresses, of which every further input brings some new ones.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/model/symbols.h"

#include <atomic>
#include <map>
#include <mutex>

namespace opsift {

// The finest thing that a report shows.
enum class granularity { address, symbol, image };

// Any thread may call it.
class coarsener {
public:
    // `files` is borrowed, and needed only for granularity::symbol.
    coarsener(granularity finest, symbol_finder* files) : finest_(finest), files_(files) {}

    // All places in one symbol, or image, get one offset, which is the same in every profile. Which of them
    // that is depends on the timing of threads, so it must not be shown. Frames without samples are dropped.
    void apply(profile& samples);

private:
    // For each symbol of a binary, and last for the rest of it: 1 plus the offset that stands for it, or 0.
    using stand_ins = std::vector<std::atomic<u64>>;
    class offset_map;

    stand_ins& stand_ins_of(const symbol_source& source);

    granularity finest_;
    symbol_finder* files_;
    std::mutex mutex_;
    std::map<const symbol_source*, stand_ins> stand_ins_;
};

} // namespace opsift
