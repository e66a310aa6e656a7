#include "libpp/read/recording/process/locator.h"

namespace opsift::perf {
namespace {

site_kind kind_of(const map_content& content) {
    return static_cast<site_kind>(content.kind);
}

} // namespace

locator::locator(const processes& history, site_table& sites)
    : history_(history), sites_(sites), threads_(thread_slots), coarse_(size_t{1} << coarse_bits),
      fine_(size_t{1} << fine_bits) {}

[[gnu::noinline]] void locator::renew(known_thread& known, const sample& taken) const {
    known = {taken.pid, taken.tid, history_.generation(), history_.view(taken.pid, taken.tid, taken.clock)};
}

[[gnu::noinline]] const locator::known_range& locator::range_at(cpu_mode mode, u64 space, u64 address) {
    known_range& known = fine_[slot_of(space, address >> 17, fine_bits)];
    if (!known.holds(space, address))
        known = look_up(mode, space, address);
    constexpr u64 wide = u64{1} << 40;
    if (known.size >= wide && known.site == site_id::unknown && mode == cpu_mode::user)
        thread_->gaps[known.start == 0 ? 0 : known.size < u64{1} << 63 ? 1 : 2] = {known.start, known.size};
    return known;
}

locator::known_range locator::look_up(cpu_mode mode, u64 space, u64 address) {
    const thread_view& view = thread_->view;
    const bool is_user = mode == cpu_mode::user;
    const auto [start, end, content] = history_.find(is_user ? view.process.mappings : view.kernel, address);
    if (!content.is_mapped())
        return {space, start, end - start, 0, is_user ? site_id::unknown : site_id::kernel};
    if (kind_of(content) == site_kind::memory)
        return {space, start, end - start, 0, variant(content, site_kind::memory), view.process.jitdump};
    return {space, start, end - start, content.shift, static_cast<site_id>(content.object)};
}

site_id locator::variant(const map_content& mapped, site_kind kind) {
    const bool is_code = kind == site_kind::memory;
    const i32 pid = is_code ? thread_->pid : 0;
    const u32 jitdump = is_code ? thread_->view.process.jitdump : 0;
    const auto [known, is_new] =
        variants_.try_emplace({mapped.object, static_cast<u32>(kind), static_cast<u32>(pid), jitdump});
    if (is_new) {
        site entry = sites_[static_cast<site_id>(mapped.object)];
        if (kind == site_kind::other_data && entry.name == vdso_image)
            kind = site_kind::memory_data;
        entry.kind = kind;
        entry.pid = pid;
        entry.mapped_by = is_code ? entry.mapped_by : 0;
        entry.jitdump = jitdump;
        known->second = sites_.add(entry);
    }
    return known->second;
}

place locator::data_at(u64 address) {
    const process_state& process = thread_->view.process;
    const map_range mapping = history_.find(process.mappings, address);
    const map_content& mapped = mapping.content;
    const map_content loaded = history_.find(process.loaded, address).content;

    const bool is_file = kind_of(mapped) == site_kind::file;
    if (is_file ? loaded.object == mapped.object : kind_of(loaded) == site_kind::memory)
        return {address + loaded.shift, variant(loaded, site_kind::file_data)};
    if (mapped.is_mapped())
        return {address, variant(mapped, is_file ? site_kind::other_data : site_kind::memory_data)};
    return unmapped_data_at(address, mapping.end);
}

place locator::unmapped_data_at(u64 address, u64 gap_end) {
    // A fault is recorded before the growth of the stack that it causes.
    constexpr u64 largest_growth = u64{8} << 20;
    for (u64 above = gap_end; above - address <= largest_growth && above != ~u64{0};) {
        const map_range next = history_.find(thread_->view.process.mappings, above);
        if (kind_of(next.content) == site_kind::memory &&
            sites_[static_cast<site_id>(next.content.object)].name == "[stack]")
            return {address, variant(next.content, site_kind::memory_data)};
        above = next.end;
    }
    const auto& anchor = history_.anchor();
    const bool is_kernel = address >> 63 != 0 || (anchor && address >= anchor->address);
    return {address, is_kernel ? site_id::kernel_data : site_id::unknown};
}

} // namespace opsift::perf
