// A measure: the one definition of which classes count the same event, and of what their samples weigh.
//
// The sampling rate is no part of an event, so recordings at different rates add up, by their periods. It
// does tell apart twins, which one run counted side by side and whose sum would count everything twice, and
// the events of sessions, which OProfile shows in columns of their own.
#pragma once

#include "libpp/arrange/profile_class.h"

#include <span>
#include <string>
#include <vector>

namespace opsift {

enum class weighting { automatic, samples, period };

struct measure {
    // What its events have in common. The name is without a rate if they spell it differently.
    event counted;
    std::vector<std::string> spellings;
    event_facts recorded; // summed over the inputs, before any filter
    std::string name;     // counted.name; where two measures would share that, with ":COUNT:UNITMASK"
    std::string family;   // the name that it has at any rate and in any format, by which runs are paired
    std::vector<class_id> classes;
    bool by_period = false; // shares, order and thresholds go by period, not by samples

    u64 weight(const cost& value) const { return by_period ? value.period : value.samples; }
};

struct measure_options {
    bool merges_unit_masks = false;
    bool pools_session_rates = false;
};

struct measure_table {
    id_vector<measure_id, measure> measures;  // in the order of their columns
    id_vector<event_id, measure_id> of_event; // `no` for an event without slices
};

// Leaves the classes and the weights to be filled in.
measure_table find_measures(const profile& samples, std::span<const slice> slices,
                            const measure_options& options);

// Unless the user chose, a measure goes by period if any two of its samples differ in that.
void choose_weights(std::span<const slice> slices, weighting chosen, measure_table& table);

} // namespace opsift
