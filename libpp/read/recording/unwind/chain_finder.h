// Makes a sample's call chain say what was on the stack. The kernel only follows frame pointers, and on
// machines with a link register it leaves to us whether that holds the caller.
#pragma once

#include "libpp/read/recording/unwind/unwinder.h"

#include <optional>
#include <span>
#include <vector>

namespace opsift::perf {

// One thread a finder. Its functions are for the sample that the locator is at, and a chain that one returns
// is valid until the next call of that function.
class chain_finder {
public:
    // Borrows all. `recorded` is the recording's machine, once that is known.
    chain_finder(const read_request& request, const processes& history, const site_table& sites,
                 locator& places, const std::optional<processor>& recorded);

    // The chain with what the sample's registers and stack add to it. A sample that has this chain and no
    // registers has the same callers.
    std::span<const u64> whole_chain(const sample& taken);
    stack_end last_end() const { return last_end_; }

    // Without the stale entries that POWER's chains have, and the signatures that arm64's may have.
    std::span<const u64> cleaned(std::span<const u64> chain) {
        return is_always_clean_ ? chain : clean(chain);
    }

private:
    std::span<const u64> with_link_register(std::span<const u64> chain, size_t start, const user_state& user);
    std::span<const u64> clean(std::span<const u64> chain);
    void drop_stale_entry(size_t start);
    std::optional<processor> machine_at(u64 user_address);

    locator& places_;
    frame_rules rules_;
    unwinder unwinder_;
    const std::optional<processor>& recorded_;
    bool is_always_clean_ = false;
    stack_end last_end_{};
    std::vector<u64> whole_;
    std::vector<u64> cleaned_;
};

} // namespace opsift::perf
