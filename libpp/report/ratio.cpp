#include "libpp/report/ratio.h"

#include "libpp/model/event_names.h"
#include "libutil++/error.h"

#include <cmath>
#include <map>
#include <set>
#include <tuple>

namespace opsift {
namespace {

using measure_list = std::vector<measure_id>;

std::optional<ratio_estimate> estimate_pair(const report& built, const ratio_pair& pair, auto cost_of) {
    if (pair.numerator == no<class_id> || pair.denominator == no<class_id>)
        return std::nullopt;
    const event& upper = built.measure_of(pair.numerator).counted;
    const event& lower = built.measure_of(pair.denominator).counted;
    const cost above = cost_of(pair.numerator);
    const cost below = cost_of(pair.denominator);
    if (upper.counts_samples && lower.counts_samples && upper.decimals == 0 && lower.decimals == 0)
        return estimate_ratio(above, below);
    if (below.period == 0)
        return std::nullopt;
    return ratio_estimate{static_cast<double>(above.period) / static_cast<double>(below.period) *
                          std::pow(10.0, lower.decimals - upper.decimals)};
}

// The PMU of an event, if that may be one of several kinds of core.
std::string_view core_of(const measure& entry) {
    const std::vector<std::string_view> parts = split(entry.counted.name, '/');
    const bool is_core =
        parts.size() == 3 && (is_among(parts[0], {"cpu_core", "cpu_atom", "cpu_lowpower"}) ||
                              parts[0].starts_with("armv") || parts[0].starts_with("apple_"));
    return is_core ? parts[0] : std::string_view();
}

class ratio_finder {
public:
    ratio_finder(const report& built, const std::string& name) : built_(built), found_{name} {
        std::set<std::string_view> cores;
        for (const measure& entry : built.measures)
            if (!core_of(entry).empty())
                cores.insert(core_of(entry));
        // Intel's PMUs have such names only where there are several.
        is_hybrid_ = cores.size() > 1 || (cores.size() == 1 && cores.begin()->starts_with("cpu_"));
    }

    ratio find() && {
        const auto [uppers, lowers] = both_events();
        found_.of_class.resize(built_.classes.size());
        for (const measure_id upper : uppers)
            for (const measure_id lower : lowers)
                if (core(upper) == core(lower))
                    add_pairs(upper, lower, uppers.size() > 1 || lowers.size() > 1);
        if (found_.pairs.empty())
            refuse("on a hybrid CPU, only events of one kind of core pair");
        return std::move(found_);
    }

private:
    [[noreturn]] void refuse(std::string_view reason) const {
        std::vector<std::string> names;
        for (const measure& entry : built_.measures)
            names.push_back(entry.name);
        fail("--ratio={}: {}\nThe events with samples are: {}.{}", found_.name, reason, join(names, ", "),
             names.size() > 1 ? "" : " Record two, as with perf record -e cycles,instructions.");
    }

    std::string_view core(measure_id id) const { return is_hybrid_ ? core_of(built_.measures[id]) : ""; }

    // Those of that name, or else those that it abbreviates.
    measure_list meant_by(std::string_view word) const {
        measure_list exact;
        measure_list fitting;
        for (const measure_id id : built_.measures.ids()) {
            const measure& entry = built_.measures[id];
            if (entry.name == word)
                exact.push_back(id);
            if (std::ranges::any_of(entry.spellings, [&](const std::string& spelt) {
                    return spelt == word || abbreviates_event(word, spelt);
                }))
                fitting.push_back(id);
        }
        return exact.empty() ? fitting : exact;
    }

    void check(std::string_view word, const measure_list& meant) const {
        std::set<std::string_view> cores;
        for (const measure_id id : meant) {
            if (!cores.insert(core(id)).second)
                refuse(fmt::format("several events fit {}; give one's whole name", word));
            if (const measure& entry = built_.measures[id]; !entry.counted.has_periods)
                fail("--ratio={}: the input leaves out the periods of {}; print it with perf script -F "
                     "+period",
                     found_.name, entry.name);
        }
    }

    // Names may have slashes of their own, so each is tried.
    std::pair<measure_list, measure_list> both_events() const {
        const std::string_view name = found_.name;
        std::string_view unknown;
        for (size_t at = name.find('/'); at != std::string_view::npos; at = name.find('/', at + 1)) {
            const std::string_view above = name.substr(0, at);
            const std::string_view below = name.substr(at + 1);
            const measure_list uppers = meant_by(above);
            const measure_list lowers = meant_by(below);
            if (!uppers.empty() && !lowers.empty()) {
                check(above, uppers);
                check(below, lowers);
                return {uppers, lowers};
            }
            if (unknown.empty() || !uppers.empty() || !lowers.empty())
                unknown = uppers.empty() ? above : below;
        }
        refuse(unknown.empty() ? "write it as A/B, with two events"
                               : fmt::format("no sample is of the event {}", unknown));
    }

    void add_pairs(measure_id upper, measure_id lower, bool names_core) {
        if (upper == lower)
            refuse("it needs two different events");
        const auto task_of = [&](class_id of) {
            const profile_class& key = built_.classes[of];
            return std::tuple(key.tgid, key.tid, key.cpu, key.comm, key.input);
        };
        std::map<decltype(task_of({})), u32> by_task;
        const auto pair_of = [&](class_id of) -> ratio_pair& {
            const auto [place, is_new] =
                by_task.try_emplace(task_of(of), static_cast<u32>(found_.pairs.size()));
            if (is_new)
                found_.pairs.push_back(
                    {names_core ? fmt::format("{} {}", core(upper), found_.name) : found_.name});
            return found_.pairs[place->second];
        };
        for (const class_id of : built_.measures[upper].classes)
            pair_of(of).numerator = of;
        for (const class_id of : built_.measures[lower].classes)
            pair_of(of).denominator = of;
        for (const class_id of : built_.classes.ids())
            if (const auto place = by_task.find(task_of(of));
                place != by_task.end() && core(built_.classes[of].measure) == core(upper))
                found_.of_class[of] = place->second;
    }

    const report& built_;
    ratio found_;
    bool is_hybrid_ = false;
};

} // namespace

// Both counts are taken for Poisson, so that the logarithm of their ratio has the variance 1/a + 1/b.
std::optional<ratio_estimate> estimate_ratio(const cost& numerator, const cost& denominator) {
    if (std::min(numerator.samples, denominator.samples) < fewest_ratio_samples || denominator.period == 0)
        return std::nullopt;
    constexpr double deviations = 1.959964;
    const double value = static_cast<double>(numerator.period) / static_cast<double>(denominator.period);
    const double factor = std::exp(deviations * std::sqrt(1 / static_cast<double>(numerator.samples) +
                                                          1 / static_cast<double>(denominator.samples)));
    return ratio_estimate{value, value / factor, value * factor};
}

std::optional<ratio_estimate> estimate_ratio(const report& built, const ratio_pair& pair,
                                             stretch<class_cost> costs) {
    return estimate_pair(built, pair, [&](class_id of) { return built.cost_in(costs, of); });
}

std::optional<ratio_estimate> estimate_total_ratio(const report& built, const ratio_pair& pair) {
    return estimate_pair(built, pair, [&](class_id of) { return built.totals[of]; });
}

ratio find_ratio(const report& built, const std::string& name) {
    return ratio_finder(built, name).find();
}

} // namespace opsift
