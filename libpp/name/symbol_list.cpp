#include "libpp/name/symbol_list.h"

#include "libpp/name/compact_names.h"
#include "libutil++/prefetch.h"
#include "libutil++/strings.h"

#include <algorithm>

namespace opsift {
namespace {

symbol describe_slot(const image_slots& owner, u32 slot, bool has_lines) {
    if (slot == owner.rest)
        return {.raw_name = no_symbols,
                .name = no_symbols,
                .image = owner.image,
                .kind = owner.has_names ? symbol_kind::uncovered : symbol_kind::whole_image};
    if (slot >= owner.first_given) {
        const given_name& given = owner.given[slot - owner.first_given];
        return {.raw_name = given.name,
                .address = given.start,
                .start = has_lines ? given.first_line : source_line{},
                .image = owner.image};
    }
    const auto& [source, first] =
        *(std::ranges::upper_bound(owner.binaries, slot, {}, &image_slots::binary::first) - 1);
    const symbol_entry found = source->symbol(slot - first);
    return {.raw_name = found.name,
            .address = found.address,
            .size = found.size,
            .image = owner.image,
            .source_index = slot - first,
            .source = source};
}

} // namespace

id_vector<symbol_id, symbol> symbol_list::describe(bool has_lines, workers pool) const {
    id_vector<symbol_id, symbol> symbols;
    resize_populated(pool, symbols, slots.size());
    parallel_ranges(pool, slots.size(), 4096, [&](size_t begin, size_t end) {
        auto owner = images.begin();
        for (size_t at = begin; at < end; ++at) {
            const auto id = static_cast<symbol_id>(at);
            if (slots[id] > owner->rest)
                owner = std::ranges::lower_bound(owner, images.end(), slots[id], {}, &image_slots::rest);
            symbols[id] = describe_slot(*owner, slots[id], has_lines);
        }
    });
    return symbols;
}

std::shared_ptr<const void> demangle_symbols(const profile& samples, id_vector<symbol_id, symbol>& symbols,
                                             const std::vector<bool>& wanted, demangling mode,
                                             const symbol_finder& files, workers pool) {
    // Compact names depend on each other, so all are made at the first call.
    if (mode == demangling::compact) {
        const report_symbols only{&samples, &symbols};
        const bool are_made = std::ranges::any_of(symbols, [](const symbol& entry) {
            return entry.kind == symbol_kind::named && !entry.name.empty();
        });
        return are_made ? nullptr : compact_symbols({&only, 1}, files, pool);
    }
    const auto pools = std::make_shared<std::vector<string_pool>>(pool.count);
    constexpr size_t names_a_task = 512;
    parallel_for_workers(pool, chunk_count(symbols.size(), names_a_task), [&](size_t task, unsigned worker) {
        string_pool kept = std::move((*pools)[worker]); // out of the cache line that the workers share
        std::string printed;
        for (size_t at = task * names_a_task; at < std::min(symbols.size(), (task + 1) * names_a_task);
             ++at) {
            if (constexpr size_t ahead = 8; at + ahead < symbols.size())
                prefetch(symbols[static_cast<symbol_id>(at + ahead)].raw_name);
            symbol& entry = symbols[static_cast<symbol_id>(at)];
            if (!wanted[at] || !entry.name.empty())
                continue;
            printed.clear();
            files.demangle(entry.raw_name, mode, entry.source == nullptr, samples.images[entry.image].is_jit,
                           printed);
            entry.name = printed == entry.raw_name ? entry.raw_name : kept.keep(printed);
        }
        (*pools)[worker] = std::move(kept);
    });
    return pools;
}

std::shared_ptr<const void> compact_symbols(std::span<const report_symbols> reports,
                                            const symbol_finder& files, workers pool) {
    std::vector<std::shared_ptr<const void>> storage;
    std::vector<std::string_view> names;
    for (const auto& [samples, symbols] : reports) {
        for (symbol& entry : *symbols)
            entry.name = {};
        storage.push_back(demangle_symbols(*samples, *symbols, std::vector<bool>(symbols->size(), true),
                                           demangling::normal, files, pool));
        for (const symbol& entry : *symbols)
            names.push_back(entry.name);
    }
    const auto compact = std::make_shared<std::vector<std::string>>(compact_names(names, pool));
    auto next = compact->begin();
    for (const report_symbols& each : reports)
        for (symbol& entry : *each.symbols)
            entry.name = *next++;
    return compact;
}

std::string normal_name(const profile& samples, const symbol& entry, const symbol_finder& files) {
    std::string printed;
    files.demangle(entry.raw_name, demangling::normal, entry.source == nullptr,
                   samples.images[entry.image].is_jit, printed);
    return printed;
}

std::string frame_name(const profile& samples, const symbol& entry) {
    const std::string& path = samples.images[entry.image].name;
    if (entry.kind == symbol_kind::named || path == unknown_image)
        return std::string(entry.name);
    const std::string name(base_name(path));
    return name.starts_with('[') && name.ends_with(']') ? name : '[' + name + ']';
}

} // namespace opsift
