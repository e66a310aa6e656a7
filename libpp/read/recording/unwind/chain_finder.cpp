#include "libpp/read/recording/unwind/chain_finder.h"

#include <algorithm>

namespace opsift::perf {
namespace {

// The index of the first user address, which is the size if the marker is the last entry.
std::optional<size_t> user_part_of(std::span<const u64> chain) {
    const auto marker = std::ranges::find(chain, user_marker);
    return marker == chain.end() ? std::nullopt : std::optional<size_t>(marker - chain.begin() + 1);
}

bool has_saved_return_address(const unwind_rule& rule) {
    return std::ranges::count(rule.saved, rule.return_register, &unwind_rule::saved_register::number) != 0;
}

bool has_moved_return_address(const unwind_rule& rule) {
    return std::ranges::count(rule.computed, rule.return_register, &unwind_rule::computed_register::number) !=
           0;
}

} // namespace

chain_finder::chain_finder(const read_request& request, const processes& history, const site_table& sites,
                           locator& places, const std::optional<processor>& recorded)
    : places_(places), rules_(request.programs, history, sites), unwinder_(rules_, places, *request.messages),
      recorded_(recorded) {}

std::span<const u64> chain_finder::whole_chain(const sample& taken) {
    last_end_ = stack_end::not_unwound;
    if (!taken.user || taken.mode == cpu_mode::other)
        return taken.chain;
    if (const std::optional<size_t> start = user_part_of(taken.chain))
        return with_link_register(taken.chain, *start, *taken.user);
    if (!taken.user->has_stack)
        return taken.chain;
    whole_.assign(taken.chain.begin(), taken.chain.end());
    last_end_ = unwinder_.unwind(*taken.user, whole_);
    return whole_;
}

// On arm64, frame pointers pass over the caller of a function that has not stored its return address.
std::span<const u64> chain_finder::with_link_register(std::span<const u64> chain, size_t start,
                                                      const user_state& user) {
    constexpr u32 link_register = 30;
    const std::optional<u64> link = user.value_of(link_register);
    if (!link || start == chain.size())
        return chain;
    const caller own = caller_at(places_, cpu_mode::user, chain[start], false);
    const program* binary = rules_.facts_of(own.site).binary;
    if (binary && binary->machine() != processor::arm64)
        return chain;
    const unwind_rule* rule = rules_.rule_for(own);
    if (!rule || rule->return_register != link_register || rule->is_outermost || rule->is_signal_frame ||
        has_saved_return_address(*rule) || has_moved_return_address(*rule))
        return chain;

    // Rules can lag behind a prologue, and the chain then has the caller already.
    const u64 address = without_signature(places_, *link);
    const size_t next = start + 1;
    if (address == 0 || (next < chain.size() && without_signature(places_, chain[next]) == address))
        return chain;
    whole_.assign(chain.begin(), chain.end());
    whole_.insert(whole_.begin() + static_cast<std::ptrdiff_t>(next), address);
    return whole_;
}

// Dumps, and files that are cut or cannot be rewound, do not name their machine in time. Their binaries do.
std::optional<processor> chain_finder::machine_at(u64 user_address) {
    if (recorded_)
        return recorded_;
    const program* binary = rules_.facts_of(places_.code_at(cpu_mode::user, user_address).site).binary;
    return binary ? std::optional(binary->machine()) : std::nullopt;
}

std::span<const u64> chain_finder::clean(std::span<const u64> chain) {
    const size_t start = user_part_of(chain).value_or(chain.size());
    const std::optional<processor> machine = machine_at(start < chain.size() ? chain[start] : 0);
    is_always_clean_ = machine && machine != processor::arm64 && machine != processor::power;
    if (!machine || is_always_clean_)
        return chain;

    cleaned_.assign(chain.begin(), chain.end());
    if (machine == processor::arm64) {
        for (u64& address : std::span(cleaned_).subspan(start))
            address = address < first_marker ? without_signature(places_, address) : address;
    } else {
        drop_stale_entry(start);
        std::erase(cleaned_, 0); // The kernel's way of striking out such entries in its own part.
    }
    return cleaned_;
}

// After the address come the link register and the return address that is stored in the next frame up. The
// first is stale once the function has stored its own, and the second while it has a frame and has not.
void chain_finder::drop_stale_entry(size_t start) {
    constexpr u32 stack_pointer = 1;
    const std::span<const u64> part = std::span(cleaned_).subspan(start);
    if (part.size() < 2)
        return;
    const unwind_rule* rule = rules_.rule_for(caller_at(places_, cpu_mode::user, part[0], false));
    size_t stale = 0;
    if (!rule || rule->is_outermost || rule->is_signal_frame)
        stale = part.size() > 2 && part[1] == part[2] ? 1 : 0;
    else if (has_saved_return_address(*rule))
        stale = 1;
    else if (rule->cfa_register != stack_pointer || rule->cfa_offset != 0)
        stale = 2;
    if (stale != 0 && stale < part.size())
        cleaned_.erase(cleaned_.begin() + static_cast<std::ptrdiff_t>(start + stale));
}

} // namespace opsift::perf
