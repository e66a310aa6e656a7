#include "libpp/read/recording/site_images.h"

#include "libpp/read/recording/process/jit_files.h"
#include "libutil++/error.h"
#include "libutil++/files/file.h"
#include "libutil++/strings.h"

namespace opsift::perf {

std::optional<std::string> kernel_setting(const read_request& request, const std::string& name) {
    const auto path = request.programs
                          ? request.programs->find_side_file("/proc/sys/kernel/" + name, request.archive)
                          : std::nullopt;
    const auto content = path ? try_read_file(*path) : std::nullopt;
    return content ? std::optional<std::string>(trim(*content)) : std::nullopt;
}

site_images::site_images(const counting_context& read, const description& described, profile_builder& builder)
    : read_(read), described_(described), builder_(builder), translations_(read.sites.size()) {}

const site_images::translation& site_images::translation_of(site_id id) {
    translation& result = translations_[id];
    if (result.image != no<image_id>)
        return result;

    const site& entry = read_.sites[id];
    image made = read_.sites.image_of(id);
    if (made.is_kernel && made.offsets != addressing::named && made.build_id.empty() &&
        is_of_other_kernel()) {
        made.offsets = addressing::no_symbol_table;
    } else if (entry.kind == site_kind::kernel || entry.kind == site_kind::kernel_data) {
        anchor_kernel(made, result);
    } else if (entry.kind == site_kind::module) {
        made.file = described_.kallsyms_file;
    } else if (entry.kind == site_kind::memory) {
        find_jit_files(entry, result);
        made.is_jit = result.dump || result.map;
        made.offsets = made.is_jit ? addressing::named : made.offsets;
    } else if (made.offsets == addressing::named) {
        result.name = builder_.add_string(entry.name);
    }
    result.has_wrong_callers = read_.sites.was_mistaken(id, made);
    result.is_named = made.offsets == addressing::named;
    result.image = builder_.add_image(made);
    return result;
}

void site_images::anchor_kernel(image& kernel, translation& result) const {
    const std::optional<kernel_anchor>& anchor = read_.history.anchor();
    if (!anchor) {
        // With KASLR, any name would be a guess.
        kernel.offsets = addressing::no_symbol_table;
        return;
    }
    result.shift = -anchor->address;
    kernel.anchor = anchor->symbol == "_text" ? "" : anchor->symbol;
    kernel.file = described_.kallsyms_file;
}

// Compressed and piped recordings have no build ids, and another kernel's symbols would all be wrong.
bool site_images::is_of_other_kernel() const {
    const std::string& recorded = read_.host.kernel_release;
    const std::optional<std::string> running = kernel_setting(read_.request, "osrelease");
    if (recorded.empty() || !running || running == recorded || !described_.kallsyms_file.empty())
        return false;
    read_.request.messages->warn(
        fmt::format("warning: {} was recorded on Linux {}, so the symbols of Linux {} are not used.",
                    described_.facts.name, recorded, *running));
    return true;
}

void site_images::find_jit_files(const site& memory, translation& result) {
    // A child that writes no map runs what its parent compiled.
    result.map = perf_map_of(memory.pid);
    if (!result.map)
        result.map = perf_map_of(memory.mapped_by);

    const jitdump_file* dump = read_.history.jitdump(memory.jitdump);
    if (!dump)
        return;
    side_files_.emplace(dump->file.place, dump->file.found);
    result.dump = &dump->code;
    // When perf pipes to us, the file had hardly been started when its mapping came.
    const auto [grown, is_new] = grown_dumps_.try_emplace(memory.jitdump);
    if (is_new && is_regular_file(dump->file.found) && regular_file(dump->file.found).size() > dump->size)
        grown->second = jit_code::read_dump(dump->file.found, false, *read_.request.messages);
    result.grown_dump = grown->second ? &*grown->second : nullptr;
}

const jit_code* site_images::perf_map_of(i32 pid) {
    const read_request& request = read_.request;
    const auto [known, is_new] = maps_.try_emplace(pid);
    if (is_new && request.programs) {
        if (const std::optional<side_file> map = find_perf_map(pid, read_.history, read_.sites, request)) {
            known->second = jit_code::read_map(map->found, *request.messages);
            side_files_.emplace(map->place, map->found);
        }
    }
    return known->second ? &*known->second : nullptr;
}

u64 site_images::name_of(const translation& how, u64 offset) {
    if (how.name != string_id::empty)
        return builder_.add_name({.address = offset, .name = how.name});
    jit_place found = how.dump ? how.dump->describe(offset) : jit_place{offset};
    if (how.grown_dump)
        found = how.grown_dump->describe(found.address);
    if (how.map && found.name.empty())
        found = how.map->describe(found.address);
    return builder_.add_name({.address = found.address,
                              .name = builder_.add_string(found.name),
                              .file = builder_.add_string(found.file),
                              .line = found.line});
}

void site_images::translate(site_id site, std::span<cell> cells) {
    const translation& how = translation_of(site);
    if (how.has_wrong_callers)
        for (cell& entry : cells)
            entry.callers = no<stack_id>;
    if (how.is_named || how.shift != 0)
        for (cell& entry : cells)
            entry.offset = how.is_named ? name_of(how, entry.offset) : entry.offset + how.shift;
}

slice_key site_images::key_of(const bucket_key& key, event_id event) {
    return {.event = event,
            .tgid = key.tgid,
            .tid = key.tid,
            .cpu = key.cpu,
            .comm = key.comm == comm_id::unknown ? no<string_id>
                                                 : builder_.add_string(read_.history.name_of(key.comm)),
            .app =
                image_of(key.executing == execution_id::none ? key.app : read_.history.app_of(key.executing)),
            .image = image_of(key.site)};
}

void site_images::translate(frame& entry) {
    const translation& how = translation_of(static_cast<site_id>(entry.image));
    entry.image = how.image;
    if (how.has_wrong_callers)
        entry.parent = no<stack_id>;
    if (how.is_named)
        entry.offset = name_of(how, entry.offset - (std::exchange(entry.is_return_address, false) ? 1 : 0));
    else
        entry.offset += how.shift;
}

} // namespace opsift::perf
