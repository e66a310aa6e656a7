// The metadata is a table of strings and a tree of elements, each with a name, attributes and children.
#include "libpp/read/jfr/metadata.h"

#include "libutil++/strings.h"

#include <algorithm>

namespace opsift::jfr {
namespace {

constexpr size_t most_entries = size_t{1} << 20; // a JDK has some thousand strings and elements

// In the order of `role`.
constexpr std::array<std::string_view, role_count - 1> role_names = {
    "startTime", "duration",   "eventThread",    "sampledThread",  "stackTrace",
    "weight",    "tlabSize",   "allocationSize", "samplingPeriod", "lostSamples",
    "amount",    "id",         "name",           "value",          "pid",
    "javaName",  "osName",     "osThreadId",     "truncated",      "frames",
    "method",    "lineNumber", "type",           "descriptor"};

spelling spelling_of(std::string_view name) {
    if (is_among(name, {"long", "int", "short", "char"}))
        return spelling::number;
    if (name == "boolean" || name == "byte")
        return spelling::byte;
    if (name == "float" || name == "double")
        return name == "float" ? spelling::four_bytes : spelling::eight_bytes;
    return name == "java.lang.String" ? spelling::string : spelling::fields;
}

u64 parse_id(std::string_view text, const cursor& at) {
    constexpr size_t most_digits = 20;
    const std::optional<u64> id = text.size() <= most_digits ? parse_number(text) : std::nullopt;
    if (!id)
        at.refuse("a type or a field in the metadata lacks its id");
    return *id;
}

} // namespace

std::string_view name_of(role which) {
    return role_names.at(static_cast<size_t>(which));
}

metadata::metadata(cursor body) {
    for (int passed = 0; passed < 3; ++passed)
        body.number(); // its time, duration and serial number
    const size_t count = body.count();
    if (count > most_entries)
        body.refuse(fmt::format("the metadata has more than the limit of {} strings", most_entries));
    strings_.resize(count);
    for (std::string& text : strings_)
        if (body.string(&text))
            body.refuse("a string of the metadata lies in a pool");
    read_element(body, "", 0);

    for (size_t index = 0; index < types_.size(); ++index)
        for (size_t at = 0; at < types_[index].fields.size(); ++at) {
            field& next = types_[index].fields[at];
            next.of = find(field_types_[index][at]);
            if (next.of == nullptr)
                body.refuse(fmt::format("the metadata lacks the type {}", field_types_[index][at]));
            types_[index].by_role[static_cast<size_t>(next.meaning)] = &next;
        }
}

std::string_view metadata::read_name(cursor& body) const {
    const u64 index = body.number();
    if (index >= strings_.size())
        body.refuse(fmt::format("the metadata lacks the string {}", index));
    return strings_[static_cast<size_t>(index)];
}

void metadata::read_element(cursor& body, std::string_view parent, unsigned depth) {
    if (depth > deepest_nesting || ++elements_ > most_entries)
        body.refuse(fmt::format("the metadata has more than the limit of {} elements, or of {} levels",
                                most_entries, deepest_nesting));
    const std::string_view element = read_name(body);
    std::string_view name;
    std::string_view id;
    field described;
    for (size_t left = body.count(); left > 0; --left) {
        const std::string_view key = read_name(body);
        const std::string_view text = read_name(body);
        if (key == "name")
            name = text;
        else if (key == (element == "class" ? "id" : "class"))
            id = text;
        else if (key == "constantPool")
            described.is_pooled = text != "false";
        else if (key == "dimension")
            described.is_array = text != "0";
    }
    if (element == "class") {
        types_.push_back({.id = parse_id(id, body), .name = name, .spelt = spelling_of(name)});
        field_types_.emplace_back();
        if (!indexes_.try_emplace(types_.back().id, types_.size() - 1).second)
            body.refuse(fmt::format("two types have the id {}", id));
    } else if (element == "field" && parent == "class") {
        described.meaning = static_cast<role>(std::ranges::find(role_names, name) - role_names.begin());
        types_.back().fields.push_back(described);
        field_types_.back().push_back(parse_id(id, body));
    }
    for (size_t left = body.count(); left > 0; --left)
        read_element(body, element, depth + 1);
}

} // namespace opsift::jfr
