#include "libpp/read/common/facts.h"

#include "libutil++/strings.h"
#include "libutil++/words.h"

#include <optional>
#include <vector>

namespace opsift {
namespace {

bool is_jit_file(std::string_view file) {
    const bool is_map = file.starts_with("perf-") && file.ends_with(".map") &&
                        parse_number(file.substr(5, file.size() - 9)).has_value();
    return is_map || (file.starts_with("jitted-") && file.ends_with(".so")) || file.ends_with(".jo") ||
           file == "[jit]";
}

bool is_bracketed(std::string_view name) {
    return name.starts_with('[') && name.ends_with(']');
}

// A session's anonymous memory is called "LABEL (tgid:7 range:0x10-0xff)".
std::optional<memory_region> region_in(std::string_view name) {
    constexpr std::string_view mark = " (tgid:";
    const size_t label_size = name.rfind(mark);
    if (label_size == text::nowhere)
        return std::nullopt;
    std::string_view rest = name.substr(label_size + mark.size());
    const std::optional<i32> tgid = parse_number<i32>(take_until(rest, ' '));
    take_until(rest, ':');
    const std::optional<u64> first = parse_hex(take_until(rest, '-'));
    const std::optional<u64> last = parse_hex(take_until(rest, ')'));
    if (!tgid || !first || !last)
        return std::nullopt;
    return memory_region{*first, *last, *tgid, static_cast<u32>(label_size)};
}

// Node's, Deno's, Bun's and Python's own modules have labels for names, as has what they have in machine
// code.
bool is_runtime_module(std::string_view name) {
    return name.starts_with("node:") || name.starts_with("ext:") || name.starts_with("bun:") ||
           name.starts_with("<frozen ") || name == "[built-in]";
}

// A script's path from the folder that a package manager or a runtime installed it in; else empty.
std::string_view path_in_library(std::string_view name) {
    if (!is_among(name.substr(name.rfind('.') + 1), {"js", "cjs", "mjs", "ts", "py", "rb"}))
        return {};
    for (const std::string_view folder : {"node_modules/", "site-packages/", "dist-packages/"})
        if (const size_t at = name.rfind(folder); at != text::nowhere)
            return name.substr(at + folder.size());
    // These go on with a version.
    for (const std::string_view folder : {"/lib/python3", "/gems/", "/lib/ruby/"})
        if (const size_t at = name.rfind(folder); at != text::nowhere)
            return name.substr(name.find('/', at + folder.size()) + 1);
    return {};
}

image_kind kind_of_image(const image& entry) {
    const std::string_view file = base_name(entry.name);
    if (entry.is_kernel || entry.name == kallsyms_image || file.starts_with("vmlinux") ||
        file == "no-vmlinux" || has_extension(file, ".ko") || file.starts_with("bpf_prog_"))
        return image_kind::kernel;
    if (entry.name == wait_image)
        return image_kind::wait;
    if (is_jit_file(file))
        return image_kind::jit;
    if (has_extension(file, ".so") || file.starts_with(vdso_image) ||
        is_among(file, {"[ocl]", "[hsa]", "[native]"}))
        return image_kind::library;
    if (entry.name.starts_with("[anon"))
        return image_kind::anonymous;
    return is_bracketed(entry.name) || entry.name.starts_with("//anon") || entry.region ? image_kind::memory
                                                                                        : image_kind::program;
}

} // namespace

bool has_extension(std::string_view file, std::string_view extension) {
    return file.ends_with(extension) || file.find(std::string(extension) + '.') != text::nowhere;
}

image with_facts(image entry) {
    constexpr std::string_view deleted_mark = " (deleted)";
    const std::string_view name = entry.name;
    entry.region = region_in(name);
    entry.kind = kind_of_image(entry);
    entry.has_path = !name.starts_with('[');
    const std::string_view file =
        program_name(entry.region ? name.substr(0, entry.region->label_size) : name);
    entry.stable_name = is_jit_file(file) ? "[jit]" : file;
    // Many packages have an index.js, and none is another under a new name.
    if (const std::string_view module = is_runtime_module(name) ? name : path_in_library(name);
        !module.empty()) {
        entry.kind = image_kind::library;
        entry.has_path = false;
        entry.stable_name = module;
    }
    if (name.ends_with(deleted_mark))
        entry.other_path = name.substr(0, name.size() - deleted_mark.size());
    else if (entry.offsets == addressing::module_offset && is_bracketed(name))
        entry.other_path = '/' + entry.name.substr(1, name.size() - 2);
    return entry;
}

event with_facts(event entry) {
    entry.family = event_family(entry.name);
    // Without a PMU, terms or modifiers: "cycles" for cpu_core/cycles/u.
    const std::vector<std::string_view> parts = split(entry.family, '/');
    const std::string_view spelt = parts.size() == 3 ? parts[1] : entry.name;
    const std::string_view bare = spelt.substr(0, spelt.find_first_of(":/"));
    entry.is_cpu_time =
        is_among(bare, {"cpu-clock", "task-clock", "cycles", "cpu-cycles", "ref-cycles", "cpu",
                        "CPU_CLK_UNHALTED", "cpu_clk_unhalted", "CPU_CYCLES", "TIMER"});
    entry.counts_work = is_among(bare, {"instructions", "branches", "branch-instructions", "page-faults",
                                        "faults", "minor-faults", "alloc_objects", "inuse_objects"});
    entry.sums_waits = bare == off_cpu_event;
    return entry;
}

std::string event_family(std::string_view name) {
    if (const auto words = split(name, ':'); words.size() == 3 && parse_number(words[1]))
        if (const std::optional<u32> mask = parse_number<u32>(words[2]))
            return with_unit_mask(words[0], *mask);
    const std::vector<std::string_view> parts = split(name, '/');
    if (parts.size() != 3)
        return std::string(name);
    std::vector<std::string> terms;
    for (const std::string_view term : split(parts[1], ','))
        if (!term.starts_with("period=") && !term.starts_with("freq="))
            terms.emplace_back(term);
    const std::string modifiers(parts[2]);
    if (terms.empty())
        return std::string(parts[0]) + (modifiers.empty() || modifiers.starts_with(':') ? "" : ":") +
               modifiers;
    return std::string(parts[0]) + '/' + join(terms, ",") + '/' + modifiers;
}

} // namespace opsift
