#include "libpp/write/session_layout.h"

#include "libpp/image/image_library.h"
#include "libpp/image/kernel/kernel_sources.h"
#include "libpp/write/folders.h"
#include "libpp/write/session_writer.h"
#include "libutil++/error.h"
#include "libutil++/files/file.h"
#include "libutil++/strings.h"

#include <algorithm>

namespace opsift {
namespace {

constexpr u64 region_mask = 0xffffffff;
constexpr size_t most_layers = 10000;

std::string label_of(const image& memory) {
    if (memory.name == anonymous_image)
        return "anon";
    std::string label(base_name(memory.name));
    std::ranges::replace(label, '}', '_');
    return label;
}

std::string absolute(std::string_view name) {
    return tidy_path(fmt::format("/{}", name));
}

// It has symbols, but no file that a session could name.
bool is_vdso(const image& entry) {
    return entry.name == vdso_image && entry.offsets == addressing::file_offset;
}

std::string_view symbol_at(const symbol_source& symbols, u64 offset) {
    u32 found = symbol_source::uncovered;
    symbols.find({&offset, 1}, {&found, 1});
    return found == symbol_source::uncovered ? std::string_view() : symbols.symbol(found).name;
}

} // namespace

session_layout::session_layout(const profile& samples, image_library& images, workers pool)
    : samples_(samples), images_(images), pool_(pool), whole_images_(samples.images.size(), no<part_id>) {
    if (!samples.names.empty() &&
        std::ranges::all_of(samples.images,
                            [](const image& entry) { return entry.offsets == addressing::named; }) &&
        std::ranges::all_of(samples.names, [](const named_place& entry) { return entry.address == 0; }))
        fail("a session holds addresses, and this profile has only names");
    for (const bool has_address : {true, false}) {
        const auto add = [&](code_place at) {
            const image& where = samples.images[at.image];
            if (where.offsets == addressing::named) {
                const named_place& named = samples.names[at.offset];
                if ((named.address != 0) == has_address)
                    add_name(at, named.address, samples.strings[named.name]);
            } else if (has_address && is_vdso(where)) {
                add_name(at, at.offset, symbol_at(images.symbols_of(where, pool), at.offset));
            }
        };
        for (const slice& part : samples.slices)
            for (const cell& entry : part.cells)
                add({part.key.image, entry.offset});
        for (const edge_slice& part : samples.edges)
            for (const edge& entry : part.edges) {
                add({part.from_image, entry.from});
                add({part.key.image, entry.to});
            }
        for (const frame& entry : samples.stacks)
            add({entry.image, entry.offset});
    }
}

void session_layout::add_name(code_place at, u64 address, std::string_view name) {
    const auto [known, is_new] = spot_of_place_.try_emplace({at.image, at.offset}, spot{0, address});
    if (!is_new || name.empty())
        return;
    named_memory& memory = memories_[label_of(samples_.images[at.image])];
    spot& chosen = known->second;

    // Some inputs give addresses for sampled places only, and not for their callers.
    if (address == 0) {
        if (const auto same = memory.spot_of_name.find(name); same != memory.spot_of_name.end()) {
            chosen = same->second;
            return;
        }
        chosen.address = memory.highest_address + 1;
    }
    for (chosen.layer = 1;; ++chosen.layer) {
        if (chosen.layer > most_layers)
            fail("{} has more than the limit of {} names for the address {:#x}",
                 samples_.images[at.image].name, most_layers, chosen.address);
        if (memory.layers[chosen.layer].try_emplace(chosen.address, name).first->second == name)
            break;
    }
    memory.spot_of_name.try_emplace(name, chosen);
    memory.highest_address = std::max(memory.highest_address, chosen.address);
}

session_part session_layout::file_part_of(const image& binary) {
    if (binary.name == kallsyms_image)
        return {file_part(binary.name), true};
    if (binary.offsets == addressing::module_offset)
        return {module_part(kernel_module_name(binary)), true, binary.mtime.value_or(0)};
    if (binary.is_kernel && binary.name.rfind('/') == 0 &&
        !images_.find_recorded(binary.name, binary.archive))
        return {module_part(binary.name.substr(1)), true, binary.mtime.value_or(0)};
    if (binary.mtime)
        return {file_part(absolute(binary.name)), binary.is_kernel, *binary.mtime};

    // A session has no build ids, so it must not lead its readers to another build.
    const std::optional<std::string> found = images_.file_of(binary);
    const std::optional<std::string> at_its_path = images_.find_recorded(binary.name, binary.archive);
    std::string path = binary.name;
    if (found && (!at_its_path || real_path(*at_its_path) != found))
        path = images_.without_root(*found, binary.archive);
    else if (!found && at_its_path)
        path += "@" + (!binary.build_id.empty()  ? binary.build_id
                       : binary.inode.is_known() ? std::to_string(binary.inode.inode)
                                                 : "changed");
    return {file_part(absolute(path)), binary.is_kernel, found ? regular_file(*found).mtime() : 0};
}

part_id session_layout::add_part(session_part part) {
    const auto [known, is_new] = by_text_.try_emplace(part.text);
    if (is_new)
        known->second = parts_.add(std::move(part));
    return known->second;
}

session_place session_layout::in_region(image_id where, u32 layer, u64 address) {
    const u64 start = address & ~region_mask;
    const auto [known, is_new] = regions_.try_emplace({where, layer, start});
    if (is_new) {
        const image& memory = samples_.images[where];
        const std::string label = label_of(memory);
        session_part part{.text = anonymous_part(label, static_cast<i32>(layer), start, start + region_mask),
                          .anon_start = start};
        if (layer != 0) {
            part.jit_path = fmt::format("{}/{}.jo", part.text.substr(0, part.text.rfind('/')), layer);
            std::string& bytes = jit_objects_[part.jit_path];
            if (bytes.empty())
                bytes = memory.offsets == addressing::link_address
                            ? read_file(memory.file)
                            : make_jit_object(memories_[label].layers[layer]);
            part.jit_object = &bytes;
        }
        known->second = add_part(std::move(part));
    }
    return {known->second, address - start};
}

session_place session_layout::place(code_place at) {
    const image& where = samples_.images[at.image];
    if (where.offsets == addressing::named || is_vdso(where)) {
        const spot& named = spot_of_place_.at({at.image, at.offset});
        return in_region(at.image, named.layer, named.address);
    }
    if (where.offsets == addressing::link_address && !where.file.empty())
        return in_region(at.image, index_of(at.image) + 1, at.offset);

    part_id& whole = whole_images_[at.image];
    if (whole == no<part_id>) {
        if (where.offsets == addressing::module_offset ||
            (where.name.starts_with('/') &&
             (where.offsets != addressing::no_symbol_table || where.is_kernel))) {
            whole = add_part(file_part_of(where));
            apps_.try_emplace(where.name, whole);
        } else if (where.region) {
            const auto [first, last, tgid, label_size] = *where.region;
            whole = add_part({.text = anonymous_part(where.name.substr(0, label_size), tgid, first, last),
                              .anon_start = first});
        } else {
            return in_region(at.image, 0, at.offset);
        }
    }
    // In a session, the kernel's offsets always count from _text.
    return {whole, where.anchor.empty() ? at.offset : images_.symbols_of(where, pool_).address_of(at.offset)};
}

std::string session_layout::app_part(image_id app) const {
    const std::string& name = samples_.images[app].name;
    const auto sampled = apps_.find(name);
    return sampled != apps_.end() ? parts_[sampled->second].text : file_part(absolute(name));
}

} // namespace opsift
