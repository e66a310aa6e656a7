#include "libpp/read/session/event_tables.h"

#include "libpp/read/session/cpu_types.h"
#include "libutil++/files/file.h"
#include "libutil++/formatting.h"
#include "libutil++/strings.h"
#include "libutil++/words.h"

#include <algorithm>
#include <set>

namespace opsift {
namespace {

struct mask_value {
    std::string mask_name;
    u32 value = 0;
    u32 modifiers = 0;
    std::string text;

    // What operf records for it: a value with modifiers moves up to make room for them.
    u32 recorded() const { return modifiers == 0 ? value : value << 8 | modifiers | 1U << 22; }
};

struct event_entry {
    std::string name;
    std::vector<std::string> mask_names;
    std::string text;
};

// Leaves `line` at the start of the next word.
std::string_view take_field(std::string_view& line) {
    const std::string_view word = text::take_word(line);
    line = trim(line);
    return word;
}

u32 hex_value(std::string_view text) {
    return parse_hex<u32>(text).value_or(~0U);
}

// A table's lines with its includes in place. A file is read once, so includes cannot loop.
void read_lines(const std::string& tables, std::string_view model, std::string_view kind,
                std::set<std::string>& seen, std::vector<std::string>& lines) {
    const std::optional<std::string> path = real_path(fmt::format("{}/{}/{}", tables, model, kind));
    if (!path || !seen.insert(*path).second)
        return;
    const std::string content = try_read_file(*path).value_or("");
    for (std::string_view line : split(without_bom(content), '\n')) {
        // Blanks at the end of a description are printed, as OProfile prints them.
        line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
        line.remove_suffix(line.ends_with('\r') ? 1 : 0);
        if (line.starts_with("include:"))
            read_lines(tables, trim(line.substr(line.find(':') + 1)), kind, seen, lines);
        else if (!line.empty() && !line.starts_with('#'))
            lines.emplace_back(line);
    }
}

std::vector<std::string> read_table(const std::string& tables, std::string_view model,
                                    std::string_view kind) {
    std::set<std::string> seen;
    std::vector<std::string> lines;
    read_lines(tables, model, kind, seen, lines);
    return lines;
}

// What is left of `line` once `rest`, a trimmed view into it, is reached.
std::string untrimmed(const std::string& line, std::string_view rest) {
    return rest.empty() ? "" : line.substr(static_cast<size_t>(rest.data() - line.data()));
}

u32 parse_modifiers(std::string_view list) {
    constexpr std::pair<std::string_view, int> flags[] = {
        {"edge", 18}, {"pebs", 19}, {"any", 21}, {"inv", 23}};
    u32 bits = 0;
    for (std::string_view modifier : split(list, ',')) {
        const std::string_view name = take_until(modifier, '=');
        if (name == "cmask")
            bits |= hex_value(modifier) << 24;
        for (const auto& [flag, bit] : flags)
            bits |= name == flag ? 1U << bit : 0;
    }
    return bits;
}

std::vector<mask_value> read_masks(const std::string& tables, std::string_view model) {
    std::vector<mask_value> values;
    std::string mask_name;
    for (const std::string& line : read_table(tables, model, "unit_masks")) {
        std::string_view rest = line;
        if (line[0] < '0' || line[0] > '9') {
            while (!rest.empty())
                if (std::string_view word = take_field(rest); take_until(word, ':') == "name")
                    mask_name = word;
            continue;
        }
        mask_value entry{mask_name, hex_value(take_field(rest))};
        if (rest.starts_with("extra:")) {
            entry.modifiers = parse_modifiers(text::after(take_field(rest), ":"));
            entry.text = take_field(rest);
        }
        if (!rest.empty())
            entry.text = untrimmed(line, rest);
        values.push_back(std::move(entry));
    }
    return values;
}

std::vector<event_entry> events_with_code(const std::vector<std::string>& lines, u32 code) {
    std::vector<event_entry> entries;
    for (const std::string& line : lines) {
        event_entry entry;
        bool has_code = false;
        std::string_view rest = line;
        while (!rest.empty() && !rest.starts_with(':')) {
            std::string_view value = take_field(rest);
            const std::string_view tag = take_until(value, ':');
            if (tag == "event")
                has_code = hex_value(value) == code;
            else if (tag == "name")
                entry.name = value;
            else if (tag == "um")
                entry.mask_names = split_list(value);
        }
        entry.text = untrimmed(line, trim(rest.substr(rest.empty() ? 0 : 1)));
        if (has_code)
            entries.push_back(std::move(entry));
    }
    return entries;
}

// The last value that is recorded as `mask`; failing that, the last that equals it but for its modifiers.
const mask_value* find_mask(const event_entry& entry, const std::vector<mask_value>& values, u32 mask) {
    const mask_value* exact = nullptr;
    const mask_value* modified = nullptr;
    for (const std::string& name : entry.mask_names)
        for (const mask_value& value : values) {
            if (value.mask_name == name && value.recorded() == mask)
                exact = &value;
            else if (value.mask_name == name && value.value == mask)
                modified = &value;
        }
    return exact ? exact : modified;
}

} // namespace

std::string describe_counter(const counter& counted, const std::string& event_name,
                             const std::string& tables) {
    const auto line = [&](std::string_view name, std::string_view text, std::string_view mask_text) {
        return fmt::format("Counted {} events ({}) with a unit mask of 0x{:02x} ({}) count {}", name, text,
                           counted.unit_mask, mask_text, counted.count);
    };
    if (counted.cpu_model == timer_cpu_model)
        return "Profiling through timer interrupt";
    const std::vector<std::string> lines = read_table(tables, counted.cpu_model, "events");
    if (lines.empty())
        return line(event_name, "", "");
    const std::vector<event_entry> entries = events_with_code(lines, counted.event_code);
    if (entries.empty())
        return "Unknown event";

    const std::vector<mask_value> values = read_masks(tables, counted.cpu_model);
    for (const event_entry& entry : entries)
        if (const mask_value* mask = find_mask(entry, values, counted.unit_mask))
            return line(entry.name, entry.text, mask->text);
    return line(entries[0].name, entries[0].text, "multiple flags");
}

} // namespace opsift
