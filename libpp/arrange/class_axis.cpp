#include "libpp/arrange/class_axis.h"

#include "libutil++/error.h"
#include "libutil++/strings.h"

#include <algorithm>
#include <array>

namespace opsift {
namespace {

struct axis_words {
    class_axis axis;
    std::string_view name;
    std::string_view suggestion;
};

constexpr axis_words all_axes[] = {
    {class_axis::event, "event", "specify event:, count: or unit-mask:"},
    {class_axis::tgid, "tgid", "specify tgid: or --merge tgid"},
    {class_axis::tid, "tid", "specify tid: or --merge tid"},
    {class_axis::cpu, "cpu", "specify cpu: or --merge cpu"},
    {class_axis::comm, "comm", "specify comm: or leave out --separate=comm"},
    {class_axis::input, "input", "leave out --separate=input"},
};

// Shares compare at any rate, but OProfile refuses sessions that differ in it.
bool is_same_event(const profile_class& left, const profile_class& right) {
    return left.family == right.family && (left.count == right.count || !left.counted || !right.counted);
}

// In the order of class_axis.
std::array<u32, std::size(all_axes)> place_on_axes(const profile_class& of) {
    return {index_of(of.measure), index_of(of.tgid), index_of(of.tid),
            index_of(of.cpu),     index_of(of.comm), index_of(of.input)};
}

[[noreturn]] void refuse_second_axis(const profile& samples, const class_table& classes,
                                     const axis_words& first, const axis_words& second) {
    constexpr size_t most_names = 5;
    std::vector<std::string> names;
    for (const profile_class& column : classes) {
        std::string name = short_name(samples, column, first.axis);
        if (names.size() < most_names && std::ranges::find(names, name) == names.end())
            names.push_back(std::move(name));
    }
    fail("Already displaying results for parameter {} with values:\n{},\nwhich conflicts with parameter {}.\n"
         "Suggestion: {}",
         first.name, join(names, ","), second.name, first.suggestion);
}

} // namespace

class_axis find_axis(const profile& samples, const class_table& classes) {
    // Where every process has one thread, telling threads apart tells processes apart too.
    const bool are_single_threaded =
        std::ranges::all_of(classes, [](const profile_class& column) { return column.tid == column.tgid; });
    const axis_words* found = nullptr;
    for (const axis_words& candidate : all_axes) {
        const auto differs_from_first = [&](const profile_class& column) {
            const u32 at = index_of(candidate.axis);
            return place_on_axes(column)[at] != place_on_axes(*classes.begin())[at];
        };
        if (std::ranges::none_of(classes, differs_from_first))
            continue;
        const bool follows_tgid = found && found->axis == class_axis::tgid &&
                                  candidate.axis == class_axis::tid && are_single_threaded;
        if (found && !follows_tgid)
            refuse_second_axis(samples, classes, *found, candidate);
        found = &candidate;
    }
    return found ? found->axis : class_axis::event;
}

std::string short_name(const profile& samples, const profile_class& column, class_axis axis) {
    switch (axis) {
    case class_axis::tgid:
        return "tgid:" + id_text(column.tgid);
    case class_axis::tid:
        return "tid:" + id_text(column.tid);
    case class_axis::cpu:
        return "cpu:" + id_text(column.cpu);
    case class_axis::comm:
        return column.comm == no<string_id> ? "comm:all" : std::string(samples.strings[column.comm]);
    case class_axis::input:
        return std::string(base_name(samples.inputs[column.input].name));
    case class_axis::event:
        break;
    }
    return column.count ? fmt::format("{}:{}", column.event, *column.count) : column.event;
}

void check_comparable(const profile& old_samples, const class_table& old_classes, const profile& new_samples,
                      const class_table& new_classes) {
    if (old_classes.size() != new_classes.size())
        fail("profile classes are incompatible: one side has {} of them and the other {}", old_classes.size(),
             new_classes.size());
    const class_axis old_axis = find_axis(old_samples, old_classes);
    const class_axis new_axis = find_axis(new_samples, new_classes);
    const auto is_task = [](class_axis axis) { return axis == class_axis::tgid || axis == class_axis::tid; };
    for (const class_id id : old_classes.ids()) {
        const bool is_paired = old_axis == class_axis::event
                                   ? is_same_event(old_classes[id], new_classes[id])
                                   : old_axis == new_axis || (is_task(old_axis) && is_task(new_axis));
        if (!is_paired)
            fail("profile classes are incompatible: {} would be compared with {}",
                 short_name(old_samples, old_classes[id], old_axis),
                 short_name(new_samples, new_classes[id], new_axis));
    }
}

} // namespace opsift
