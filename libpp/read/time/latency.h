// How many threads were running at each moment, and so how much of the elapsed time each had to itself.
#pragma once

#include "libutil++/parallel.h"

#include <vector>

namespace opsift {

class running_count {
public:
    // The bounds of all spells of running, in any order.
    running_count(std::vector<u64> starts, std::vector<u64> ends, workers pool);

    // At least 1, as a sample may fall just outside its spell.
    size_t at(u64 time) const;
    // The length of one of those spells, each moment of it divided by the count.
    double share_of(u64 start, u64 end) const;

private:
    struct bounds {
        std::vector<u64> times;
        std::vector<double> shares; // what a thread that had always run would have had by then

        double share_at(u64 time) const;
    };

    bounds starts_;
    bounds ends_;
};

} // namespace opsift
