#include "libpp/report/event_groups.h"

#include <map>

namespace opsift {

event_groups group_by_event(const report& built) {
    std::map<std::string_view, u32> numbers;
    for (const class_id id : built.classes.ids())
        numbers[built.event_of(id).name];
    event_groups groups;
    for (auto& [name, number] : numbers) {
        number = static_cast<u32>(groups.events.size());
        groups.events.push_back({name});
    }
    for (const class_id id : built.classes.ids()) {
        const u32 number = numbers[built.event_of(id).name];
        groups.of_class.add(number);
        groups.events[number].by_period |= built.classes[id].by_period;
        groups.events[number].total += built.totals[id];
    }
    return groups;
}

} // namespace opsift
