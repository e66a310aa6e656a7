#include "libpp/name/printed_names.h"

#include "libutil++/prefetch.h"

namespace opsift {

std::shared_ptr<const void> demangle_symbols(const profile& samples, id_vector<symbol_id, symbol>& symbols,
                                             const std::vector<bool>& wanted, demangling mode,
                                             const symbol_finder& files, workers pool) {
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

} // namespace opsift
