#include "libpp/read/ordered_sum.h"

#include <utility>

namespace opsift {

profile sum_in_order(workers pool, size_t count, bool keeps_inputs,
                     const std::function<profile(size_t)>& read) {
    profile_builder sum;
    std::vector<profile> waiting(size_t{3} * pool.count);
    parallel_in_order(
        pool, count, waiting.size(), [&](size_t index) { waiting[index % waiting.size()] = read(index); },
        [&](size_t index) {
            profile samples = std::exchange(waiting[index % waiting.size()], {});
            const input_id id = sum.current().inputs.add(std::move(*samples.inputs.begin()));
            for (slice& part : samples.slices)
                part.key.input = keeps_inputs ? id : input_id{};
            sum.absorb(samples);
        });
    return std::move(sum).finish();
}

} // namespace opsift
