// A report's classes, gathered by the name of their event.
#pragma once

#include "libpp/report/report.h"

namespace opsift {

struct event_group {
    std::string_view name;
    bool by_period = false;
    cost total;

    u64 weight(const cost& value) const { return by_period ? value.period : value.samples; }
};

struct event_groups {
    std::vector<event_group> events; // in byte order
    id_vector<class_id, u32> of_class;
};

event_groups group_by_event(const report& built);

} // namespace opsift
