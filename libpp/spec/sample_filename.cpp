#include "libpp/spec/sample_filename.h"

#include "libutil++/formatting.h"
#include "libutil++/strings.h"

#include <algorithm>

namespace opsift {
namespace {

constexpr std::string_view dependent_mark = "/{dep}/";
constexpr std::string_view callee_mark = "/{cg}/";

// A folder of the image's own path may be called {dep} too; the real mark is followed by a brace.
size_t find_mark(std::string_view path, std::string_view mark) {
    return path.find(std::string(mark) + "{");
}

bool is_address(std::string_view text) {
    return text.starts_with("0x") && parse_number(text.substr(2), 16);
}

std::optional<recorded_image> parse_named(std::string_view part) {
    const std::string_view tag = take_until(part, '/');
    if (part.empty() || (tag != "{root}" && tag != "{kern}"))
        return std::nullopt;
    return recorded_image{tag == "{root}" ? recorded_as::file : recorded_as::kernel, "/" + std::string(part)};
}

std::optional<recorded_image> parse_image(std::string_view part, std::string_view app_folder) {
    constexpr std::string_view prefix = "{anon:";
    if (!part.starts_with(prefix))
        return parse_named(part);
    const size_t end = part.rfind("}/");
    if (end == std::string_view::npos)
        return std::nullopt;
    const std::vector<std::string_view> fields = split(part.substr(end + 2), '.');
    if (fields.size() != 3 || !parse_number<i32>(fields[0]) || !is_address(fields[1]) ||
        !is_address(fields[2]))
        return std::nullopt;
    const std::string_view label = part.substr(prefix.size(), end - prefix.size());
    return recorded_image{
        recorded_as::anonymous,
        fmt::format("{} (tgid:{} range:{}-{})", label, fields[0], fields[1], fields[2]),
        fmt::format("{}{}{}{}.jo", app_folder, dependent_mark, part.substr(0, end + 2), fields[0])};
}

// operf prints these as signed numbers, so large ones look negative.
std::optional<u32> parse_word(std::string_view field) {
    if (const std::optional<i32> value = parse_number<i32>(field))
        return static_cast<u32>(*value);
    return parse_number<u32>(field);
}

std::optional<i32> parse_id(std::string_view field) {
    return field == "all" ? all : parse_number<i32>(field);
}

} // namespace

std::optional<sample_folder> parse_sample_folder(std::string_view path) {
    const size_t app_end = find_mark(path, dependent_mark);
    if (app_end == std::string_view::npos)
        return std::nullopt;
    const std::string_view app_folder = path.substr(0, app_end);
    const std::string_view rest = path.substr(app_end + dependent_mark.size());
    const size_t image_end = find_mark(rest, callee_mark);

    std::optional<recorded_image> app = parse_named(app_folder);
    std::optional<recorded_image> sampled = parse_image(rest.substr(0, image_end), app_folder);
    if (!app || !sampled)
        return std::nullopt;
    sample_folder folder{std::move(*app), std::move(*sampled), std::nullopt};
    if (image_end != std::string_view::npos) {
        folder.callee = parse_image(rest.substr(image_end + callee_mark.size()), app_folder);
        if (!folder.callee)
            return std::nullopt;
    }
    return folder;
}

std::optional<sample_leaf> parse_sample_leaf(std::string_view name) {
    const std::string_view event_name = take_until(name, '.');
    const std::optional<u32> count = parse_word(take_until(name, '.'));
    const std::optional<u32> unit_mask = parse_word(take_until(name, '.'));
    const std::optional<i32> tgid = parse_id(take_until(name, '.'));
    const std::optional<i32> tid = parse_id(take_until(name, '.'));
    const std::optional<i32> cpu = parse_id(name);
    if (event_name.empty() || !count || !unit_mask || !tgid || !tid || !cpu)
        return std::nullopt;
    return sample_leaf{event_name, *count, *unit_mask, *tgid, *tid, *cpu};
}

} // namespace opsift
