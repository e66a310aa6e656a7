#include "libpp/read/recording/process/sites.h"

#include "libpp/model/programs.h"
#include "libpp/read/common/facts.h"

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

site_table::site_table(const read_request& request) : request_(request), files_(request) {
    add({site_kind::unknown, std::string(unknown_image)});
    add({site_kind::kernel, std::string(kallsyms_image)});
    add({site_kind::kernel_data, std::string(kallsyms_image)});
}

site_id site_table::add(const site& entry) {
    const std::lock_guard lock(mutex_);
    return add_locked(entry);
}

site_id site_table::add_file(const mapping_record& record) {
    const std::lock_guard lock(mutex_);
    return add_locked({.kind = site_kind::file,
                       .name = std::string(record.path),
                       .build_id = std::string(record.build_id),
                       .is_32_bit = record.path == vdso_image && record.start >> 32 == 0,
                       .file = record.path.starts_with('/') ? files_.add(record) : file_number::none});
}

site_id site_table::add_locked(const site& entry) {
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

void site_table::finish(u64 first_time, u64 last_time, bool is_perfs_file) {
    const std::lock_guard lock(mutex_);
    is_finished_ = true;
    files_.finish(first_time, last_time, is_perfs_file);
}

std::string site_table::build_id_of(const site& entry) const {
    if (!entry.build_id.empty())
        return entry.build_id;
    auto known = build_ids_.find(entry.name);
    if (entry.is_32_bit && build_ids_.contains("[vdso32]"))
        known = build_ids_.find("[vdso32]");
    if (known != build_ids_.end())
        return known->second;
    return entry.name == vdso_image && entry.is_32_bit == (sizeof(void*) == 4) ? own_vdso_id_ : "";
}

image site_table::image_of(site_id id) const {
    const std::lock_guard lock(mutex_);
    // Every thread has to unwind by the same file, whenever it asks.
    if (const auto known = presumed_.find(id); known != presumed_.end() && !is_finished_)
        return known->second;
    const site& entry = *sites_[id];
    image made = with_facts(image{.name = entry.name,
                                  .build_id = build_id_of(entry),
                                  .offsets = addressing_of(entry.kind),
                                  .is_kernel = is_kernel(entry.kind),
                                  .archive = request_.archive});
    if (entry.kind != site_kind::file && entry.kind != site_kind::file_data)
        return made;
    if (entry.file != file_number::none)
        files_.describe(entry.file, made, entry.build_id.empty() && !made.build_id.empty());
    if (!is_finished_)
        presumed_.emplace(id, made);
    return made;
}

bool site_table::was_mistaken(site_id id, const image& actual) const {
    const std::lock_guard lock(mutex_);
    const auto known = presumed_.find(id);
    if (known == presumed_.end() || known->second.change != file_change::none)
        return false;
    if (actual.change != file_change::none)
        return true;
    const std::string& presumed_id = known->second.build_id;
    return !presumed_id.empty() && actual.build_id.empty() && !request_.programs->trusts_host() &&
           !request_.programs->is_of_build(actual.file.empty() ? actual.name : actual.file, presumed_id);
}

std::string_view memory_name(std::string_view path) {
    if (path.starts_with('['))
        return path == vdso_image ? std::string_view() : path;
    for (const std::string_view start : {"//anon", "/dev/zero", "/anon_hugepage", "/SYSV", "/memfd:"})
        if (path.starts_with(start))
            return anonymous_image;
    return path.empty() ? anonymous_image : std::string_view();
}

} // namespace opsift::perf
