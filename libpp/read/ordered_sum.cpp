#include "libpp/read/ordered_sum.h"

#include "libpp/read/common/fractions.h"
#include "libutil++/error.h"

#include <map>
#include <utility>

namespace opsift {
namespace {

// Refuses inputs whose weights for an event are of different kinds, since their sum would mean nothing.
class weight_check {
public:
    explicit weight_check(const read_request& request)
        : is_by_samples_(request.weighs_by_samples), keeps_inputs_(request.kept.input) {}

    void add(const profile& samples) {
        id_vector<event_id, cost> totals(samples.events.size());
        for (const slice& part : samples.slices)
            for (const cell& entry : part.cells)
                totals[part.key.event] += entry.value;
        for (const event_id id : samples.events.ids())
            if (!totals[id].is_zero())
                add(samples.events[id], totals[id], *samples.inputs.begin());
    }

private:
    // The names of the first inputs of each kind.
    struct sources {
        std::string unit;
        std::string with_unit;
        std::string with_periods;
        std::string without_periods;
        std::string rate; // of one without periods
        std::string with_rate;
    };

    void add(const event& counted, cost total, const input& source) {
        const std::string& name = source.name;
        sources& seen = by_event_[counted.family];
        if (seen.unit.empty()) {
            seen.unit = counted.unit;
            seen.with_unit = name;
        }
        if (!counted.unit.empty() && counted.unit != seen.unit && !(is_by_samples_ && counted.counts_samples))
            fail("{} has {} in {} and {} has it in {}, which do not add up", seen.with_unit, counted.name,
                 seen.unit, name, counted.unit);
        if (!counted.has_periods && seen.without_periods.empty())
            seen.without_periods = name;
        if (counted.has_periods && total.period != total.samples && seen.with_periods.empty())
            seen.with_periods = name;
        if (!is_by_samples_ && !keeps_inputs_ && !seen.with_periods.empty() && !seen.without_periods.empty())
            fail(
                "{} has the periods of {} and {} does not, so they do not add up\n"
                "Print them with perf script -F +period, or use --weight=samples if the rates were the same.",
                seen.with_periods, counted.name, seen.without_periods);
        if (!is_by_samples_ && !keeps_inputs_ && !counted.has_periods)
            check_rate(counted, source, seen);
    }

    static void check_rate(const event& counted, const input& source, sources& seen) {
        const auto facts = std::ranges::find(source.events, counted.name, &event_facts::name);
        if (facts == source.events.end() || facts->rate.empty())
            return;
        if (seen.rate.empty()) {
            seen.rate = facts->rate;
            seen.with_rate = source.name;
        }
        if (facts->rate != seen.rate)
            fail("{} has {} at {} and {} has it at {}, which do not add up without their periods\n"
                 "Print them with perf script -F +period.",
                 seen.with_rate, counted.name, seen.rate, source.name, facts->rate);
    }

    bool is_by_samples_;
    bool keeps_inputs_;
    std::map<std::string, sources> by_event_;
};

} // namespace

profile sum_in_order(workers pool, size_t count, const read_request& request,
                     const std::function<profile(size_t)>& read) {
    profile_builder sum;
    weight_check weights(request);
    std::vector<profile> waiting(size_t{3} * pool.count);
    parallel_in_order(
        pool, count, waiting.size(), [&](size_t index) { waiting[index % waiting.size()] = read(index); },
        [&](size_t index) {
            profile samples = std::exchange(waiting[index % waiting.size()], {});
            weights.add(samples);
            match_decimals(sum.current(), samples);
            const input_id id = sum.current().inputs.add(std::move(*samples.inputs.begin()));
            for_each_key(samples, [&](slice_key& key) { key.input = request.kept.input ? id : input_id{}; });
            sum.absorb(samples);
        });
    return std::move(sum).finish();
}

} // namespace opsift
