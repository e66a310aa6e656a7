#include "libpp/format/xml/xml.h"

#include "libpp/format/common/amount.h"
#include "libutil++/formatting.h"
#include "libutil++/strings.h"

#include <limits>
#include <map>
#include <tuple>

namespace opsift {
namespace {

struct event_setup {
    const event* counted;
    u32 unit_mask;
    u64 time_of_count;
};

struct event_table {
    std::vector<event_setup> setups;
    id_vector<class_id, u32> of_class;
};

// OProfile has one setup for the measures that differ only in their unit mask.
event_table number_events(const report& built) {
    event_table table;
    for (const profile_class& column : built.classes) {
        const event& counted = built.measures[column.measure].counted;
        const u32 mask = column.unit_mask.value_or(column.counted ? column.counted->unit_mask : 0);
        const auto known = std::ranges::find_if(table.setups, [&](const event_setup& setup) {
            return setup.counted->name == counted.name && setup.counted->count == counted.count;
        });
        table.of_class.add(static_cast<u32>(known - table.setups.begin()));
        if (known == table.setups.end())
            table.setups.push_back({&counted, mask, time_of_count(built, built.measures[column.measure])});
        else
            known->unit_mask = column.unit_mask ? std::min(known->unit_mask, mask) : known->unit_mask | mask;
    }
    return table;
}

i32 highest_cpu(const report& built) {
    i32 highest = 0;
    for (const profile_class& column : built.classes)
        highest = std::max(highest, column.cpu == all ? 0 : column.cpu);
    return highest;
}

void write_profile(const report& built, const format_options& options, xml_writer& xml) {
    const std::optional<counter>& counted = built.classes.begin()->counted;
    const std::string& machine = built.source->inputs.begin()->machine;
    std::string_view processor = counted ? std::string_view(counted->cpu_model) : "unknown";
    const std::string_view type = counted           ? take_until(processor, '/')
                                  : machine.empty() ? processor
                                                    : machine;
    xml.start("profile").attribute("schemaversion", "3.1").attribute("cputype", type);
    if (!processor.empty())
        xml.attribute("processor", processor);
    if (highest_cpu(built) > 0)
        xml.attribute("separatedcpus", static_cast<u64>(highest_cpu(built)) + 1);
    xml.attribute("mhz", fmt::format("{:.2f}", counted ? counted->mhz : 0));
    xml.attribute("title", options.command_line + ' ').open();

    xml.start("options");
    for (const auto& [name, value] : options.settings)
        xml.attribute(name.c_str(), value);
    xml.close();
}

void write_events(const report& built, const event_table& events, xml_writer& xml) {
    const std::optional<counter>& counted = built.classes.begin()->counted;
    xml.start("setup").open();
    // An imported profile has the CPU type of a timer, but may have several events all the same.
    if (counted && counted->cpu_model == "timer" && events.setups.size() == 1) {
        xml.start("timersetup")
            .attribute("rtcinterrupts", events.setups.front().counted->count.value_or(0))
            .close();
    } else {
        u64 id = 0;
        for (const event_setup& setup : events.setups)
            xml.start("eventsetup")
                .attribute("id", id++)
                .attribute("eventname", as_xml_name(setup.counted->name))
                .attribute("unitmask", setup.unit_mask)
                .attribute("setupcount",
                           setup.time_of_count != 0 ? setup.time_of_count : setup.counted->count.value_or(0))
                .close();
    }
    xml.close();
}

id_vector<class_id, std::string> write_classes(const report& built, const event_table& events,
                                               xml_writer& xml) {
    const auto any = [&](auto has) { return std::ranges::any_of(built.classes, has); };
    const bool has_cpus = highest_cpu(built) > 0;
    const bool has_events = events.setups.size() > 1;
    const bool has_masks = any([](const profile_class& column) { return column.unit_mask.value_or(0) != 0; });
    const bool has_others = any([](const profile_class& column) {
        return column.input != no<input_id> || column.comm != no<string_id>;
    });
    id_vector<class_id, std::string> names(built.classes.size());
    if (!has_cpus && !has_events && !has_masks && !has_others)
        return names;

    xml.start("classes").open();
    std::map<std::tuple<i32, u32, std::optional<u32>, input_id, string_id>, size_t> numbers;
    for (const class_id of : built.classes.ids()) {
        const profile_class& column = built.classes[of];
        const auto [known, is_new] = numbers.try_emplace(
            {column.cpu, events.of_class[of], column.unit_mask, column.input, column.comm}, numbers.size());
        names[of] = fmt::format("c{}", known->second);
        if (!is_new)
            continue;
        xml.start("class").attribute("name", names[of]);
        if (has_cpus && column.cpu != all)
            xml.attribute("cpu", std::to_string(column.cpu));
        if (has_events)
            xml.attribute("event", events.of_class[of]);
        if (has_masks)
            xml.attribute("mask", column.unit_mask.value_or(0));
        if (column.input != no<input_id>)
            xml.attribute("input", built.source->inputs[column.input].name);
        if (column.comm != no<string_id>)
            xml.attribute("comm", built.source->strings[column.comm]);
        xml.close();
    }
    xml.close();
    return names;
}

} // namespace

u64 time_of_count(const report& built, const measure& summed) {
    if (!shows_time(summed))
        return 0;
    u64 unit = 1000;
    while (built.total_of(summed).period / unit > std::numeric_limits<i32>::max() / 2)
        unit *= 1000;
    return unit;
}

id_vector<class_id, std::string> write_xml_setup(const report& built, const format_options& options,
                                                 xml_writer& xml) {
    const event_table events = number_events(built);
    xml.declaration();
    write_profile(built, options, xml);
    write_events(built, events, xml);
    return write_classes(built, events, xml);
}

} // namespace opsift
