// What the formats that list their own events and classes call them.
#pragma once

#include "libpp/report/report.h"

#include <string>
#include <vector>

namespace opsift {

// The classes that count the same thing, so that their costs can be added up.
struct class_group {
    std::string name; // the event's; where two groups would share it, ":COUNT:UNITMASK" is added
    std::vector<class_id> classes;
};

// In the order of the classes.
std::vector<class_group> group_classes(const report& shown);

// What sets a class apart within its event: "tid 12 (worker), cpu 3". Empty if nothing was separated.
std::string class_label(const report& shown, class_id of);

// What the class's weights count: "samples", the unit of the period, or "events".
std::string weight_unit(const report& shown, class_id of);

} // namespace opsift
