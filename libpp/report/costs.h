// Adding up costs by class, and comparing them with a threshold.
#pragma once

#include "libpp/report/report.h"

#include <algorithm>

namespace opsift {

inline double share(u64 part, u64 whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

// Not 100 * share(), which rounds as OProfile does.
inline double percent_of(u64 part, u64 whole) {
    return whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole);
}

// Whether the costs are at least `percent` of `whole_of(class)` in any one class.
template <class WholeOf>
bool reaches(const report& built, stretch<class_cost> costs, double percent, WholeOf whole_of) {
    return percent <= 0 || std::ranges::any_of(built[costs], [&](const class_cost& entry) {
               return share(built.weight(entry), built.weight(entry.of, whole_of(entry.of))) >= percent / 100;
           });
}

inline bool reaches(const report& built, stretch<class_cost> costs, double percent) {
    return reaches(built, costs, percent, [&](class_id of) { return built.totals[of]; });
}

// What orders go by.
inline u64 first_class_weight(const report& built, stretch<class_cost> costs) {
    return built.weight(class_id{}, built.cost_in(costs, class_id{}));
}

// A sum whose upkeep follows the classes that it has seen, not all of them.
class class_sums {
public:
    explicit class_sums(size_t classes) : sums_(classes) {}

    void add(class_id of, const cost& value) {
        if (sums_[of].is_zero() && !value.is_zero())
            seen_.push_back(of);
        sums_[of] += value;
    }

    void add(std::span<const class_cost> costs) {
        for (const class_cost& entry : costs)
            add(entry.of, entry.value);
    }

    // Appends the sums to `costs`, and starts again.
    stretch<class_cost> take(std::vector<class_cost>& costs) {
        const stretch<class_cost> taken{static_cast<u32>(costs.size()), static_cast<u32>(seen_.size())};
        std::ranges::sort(seen_);
        for (const class_id of : seen_)
            costs.push_back({std::exchange(sums_[of], {}), of});
        seen_.clear();
        return taken;
    }

private:
    id_vector<class_id, cost> sums_;
    std::vector<class_id> seen_;
};

} // namespace opsift
