// Counter lists as they are kept for rocprofiler: the events named on lines that start with "pmc:".
#pragma once

#include "libpp/spec/profile_spec.h"
#include "libutil++/diagnostics.h"

#include <string_view>

namespace opsift {

struct listed_event {
    std::string name;
    u64 line = 0; // where it is first named
};

struct counter_list {
    std::string file;
    std::vector<listed_event> events;
};

// Throws if the file has no names.
counter_list read_counter_list(const std::string& path);

// Makes the list the specification's event: term, or narrows that. Throws if they have no name in common.
void select_events(const counter_list& list, profile_spec& spec);

// `selected` is what was read with the specification that select_events() made.
void warn_of_missing_events(const counter_list& list, const profile_spec& spec, const profile& selected,
                            diagnostics& messages);

} // namespace opsift
