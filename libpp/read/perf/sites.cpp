#include "libpp/read/perf/sites.h"

#include <utility>

namespace opsift::perf {
namespace {

addressing addressing_of(site_kind kind) {
    switch (kind) {
    case site_kind::kernel:
        return addressing::text_offset;
    case site_kind::module:
        return addressing::module_offset;
    case site_kind::file:
        return addressing::file_offset;
    case site_kind::kernel_data:
    case site_kind::file_data:
        return addressing::data_address;
    case site_kind::kernel_symbol:
    case site_kind::memory_data:
        return addressing::named;
    default:
        return addressing::no_symbol_table;
    }
}

bool is_kernel(site_kind kind) {
    return kind == site_kind::kernel || kind == site_kind::kernel_data || kind == site_kind::module ||
           kind == site_kind::kernel_symbol;
}

} // namespace

site_table::site_table(std::string archive) : archive_(std::move(archive)) {
    add({site_kind::unknown, std::string(unknown_image)});
    add({site_kind::kernel, std::string(kallsyms_image)});
    add({site_kind::kernel_data, std::string(kallsyms_image)});
}

site_id site_table::add(const site& entry) {
    const std::lock_guard lock(mutex_);
    const auto [known, is_new] = ids_.try_emplace(entry);
    if (is_new)
        known->second = sites_.add(&known->first);
    return known->second;
}

const site& site_table::operator[](site_id id) const {
    const std::lock_guard lock(mutex_);
    return *sites_[id];
}

size_t site_table::size() const {
    const std::lock_guard lock(mutex_);
    return sites_.size();
}

void site_table::set_build_id(const std::string& path, const std::string& build_id) {
    const std::lock_guard lock(mutex_);
    build_ids_[path] = build_id;
}

void site_table::presume_own_vdso(const std::string& build_id) {
    const std::lock_guard lock(mutex_);
    own_vdso_id_ = build_id;
}

std::string site_table::build_id_of(const site& entry) const {
    if (!entry.build_id.empty())
        return entry.build_id;
    const std::lock_guard lock(mutex_);
    auto known = build_ids_.find(entry.name);
    if (entry.is_32_bit && build_ids_.contains("[vdso32]"))
        known = build_ids_.find("[vdso32]");
    if (known != build_ids_.end())
        return known->second;
    return entry.name == vdso_image && entry.is_32_bit == (sizeof(void*) == 4) ? own_vdso_id_ : "";
}

image site_table::image_of(site_id id) const {
    const site& entry = (*this)[id];
    return {.name = entry.name,
            .build_id = build_id_of(entry),
            .offsets = addressing_of(entry.kind),
            .is_kernel = is_kernel(entry.kind),
            .archive = archive_};
}

std::string_view memory_name(std::string_view path) {
    if (path.starts_with('['))
        return path == vdso_image ? std::string_view() : path;
    for (const std::string_view start : {"//anon", "/dev/zero", "/anon_hugepage", "/SYSV", "/memfd:"})
        if (path.starts_with(start))
            return anonymous_name;
    return path.empty() ? anonymous_name : std::string_view();
}

} // namespace opsift::perf
