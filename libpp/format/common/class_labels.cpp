#include "libpp/format/common/class_labels.h"

#include "libutil++/formatting.h"
#include "libutil++/strings.h"

namespace opsift {
namespace {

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

std::string class_label(const report& shown, const profile_class& key) {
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
    if (!shown.measure_of(of).by_period)
        return "samples";
    const std::string& unit = shown.measure_of(of).counted.unit;
    return unit.empty() || unit == "count" ? "events" : unit;
}

} // namespace opsift
