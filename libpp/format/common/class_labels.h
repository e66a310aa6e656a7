// What the formats that list their own classes call them.
#pragma once

#include "libpp/report/report.h"

#include <string>

namespace opsift {

// What sets a class apart within its event: "tid 12 (worker), cpu 3". Empty if nothing was separated.
std::string class_label(const report& shown, const profile_class& key);

inline std::string class_label(const report& shown, class_id of) {
    return class_label(shown, shown.classes[of]);
}

// What the class's weights count: "samples", the unit of the period, or "events".
std::string weight_unit(const report& shown, class_id of);

} // namespace opsift
