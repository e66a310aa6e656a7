#include "libpp/format/class_labels.h"

#include "libutil++/strings.h"

#include <fmt/core.h>

#include <algorithm>

namespace opsift {
namespace {

bool count_the_same(const report& shown, class_id left, class_id right) {
    return shown.event_of(left).name == shown.event_of(right).name &&
           shown.event_of(left).count == shown.event_of(right).count &&
           shown.classes[left].unit_mask == shown.classes[right].unit_mask;
}

std::string task_label(const report& shown, const profile_class& of, std::string_view axis, i32 task) {
    for (const input_id id : shown.source->inputs.ids()) {
        const auto& names = shown.source->inputs[id].thread_names;
        const auto found = names.find(task);
        if (found != names.end() && (of.input == no<input_id> || of.input == id))
            return fmt::format("{} {} ({})", axis, task, found->second);
    }
    return fmt::format("{} {}", axis, task);
}

} // namespace

std::vector<class_group> group_classes(const report& shown) {
    std::vector<class_group> groups;
    for (const class_id of : shown.classes.ids()) {
        auto found = std::ranges::find_if(
            groups, [&](const class_group& group) { return count_the_same(shown, group.classes[0], of); });
        if (found == groups.end())
            found = groups.insert(found, {shown.event_of(of).name});
        found->classes.push_back(of);
    }
    for (class_group& group : groups) {
        const event& counted = shown.event_of(group.classes[0]);
        const auto has_its_name = [&](const class_group& other) {
            return shown.event_of(other.classes[0]).name == counted.name;
        };
        if (std::ranges::count_if(groups, has_its_name) == 1)
            continue;
        group.name += fmt::format(":{}", counted.count.value_or(0));
        if (const std::optional<u32> mask = shown.classes[group.classes[0]].unit_mask)
            group.name += fmt::format(":{}", *mask);
    }
    return groups;
}

std::string class_label(const report& shown, class_id of) {
    const profile_class& key = shown.classes[of];
    std::vector<std::string> parts;
    if (key.input != no<input_id>)
        parts.push_back(shown.source->inputs[key.input].name);
    if (key.tgid != all)
        parts.push_back(task_label(shown, key, "tgid", key.tgid));
    if (key.tid != all)
        parts.push_back(task_label(shown, key, "tid", key.tid));
    if (key.comm != no<string_id>)
        parts.emplace_back(shown.source->strings[key.comm]);
    if (key.cpu != all)
        parts.push_back(fmt::format("cpu {}", key.cpu));
    return join(parts, ", ");
}

std::string weight_unit(const report& shown, class_id of) {
    if (!shown.classes[of].by_period)
        return "samples";
    const std::string& unit = shown.event_of(of).unit;
    return unit.empty() || unit == "count" ? "events" : unit;
}

} // namespace opsift
