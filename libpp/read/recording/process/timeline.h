// The values that something has had, each from a moment on.
#pragma once

#include "libpp/read/recording/process/records.h"

#include <algorithm>
#include <vector>

namespace opsift::perf {

struct interval {
    moment from;
    moment to{~u64{0}, ~u64{0}};

    bool holds(moment when) const { return from <= when && when < to; }
};

template <class T>
class timeline {
public:
    // A moment before the last one counts as the last one.
    void set(moment since, const T& value) {
        if (!entries_.empty() && since <= entries_.back().since)
            entries_.back().value = value;
        else
            entries_.push_back({since, value});
    }

    T last() const { return entries_.empty() ? T() : entries_.back().value; }

    // T() before the first moment. Narrows `valid` to where the answer is the same.
    T at(moment when, interval& valid) const {
        const auto next = std::ranges::upper_bound(entries_, when, {}, &entry::since);
        if (next != entries_.end())
            valid.to = std::min(valid.to, next->since);
        if (next == entries_.begin())
            return T();
        valid.from = std::max(valid.from, next[-1].since);
        return next[-1].value;
    }

private:
    struct entry {
        moment since;
        T value;
    };
    std::vector<entry> entries_;
};

} // namespace opsift::perf
