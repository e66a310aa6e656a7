// Finds the callers in a copy of a thread's registers and stack, by the binaries' call frame information.
#pragma once

#include "libpp/model/programs.h"
#include "libpp/read/perf/locator.h"
#include "libpp/read/perf/sums.h"

#include <deque>
#include <vector>

namespace opsift::perf {

// The frame whose address is a return address, or else exact.
inline caller caller_at(locator& places, cpu_mode mode, u64 address, bool is_return_address) {
    // A call can be the last instruction of its mapping.
    const u64 back = is_return_address ? 1 : 0;
    const place found = places.code_at(mode, address - back);
    // Garbage in a chain would make every stack distinct.
    if (found.site == site_id::unknown)
        return {};
    return {found.offset + back, found.site, is_return_address};
}

// One thread an unwinder.
class unwinder {
public:
    // Borrows all three.
    unwinder(const read_request& request, const site_table& sites, locator& places);

    // Appends the frames of the sample that the locator is at, from the registers' own address outwards.
    void unwind(const user_state& user, std::vector<caller>& frames);

private:
    struct site_facts {
        const program* binary = nullptr;
        bool is_memory = false;
    };

    site_facts facts_of(site_id site);
    const unwind_rule* rule_for(const caller& frame);
    void warn_of_machine();

    const read_request& request_;
    const site_table& sites_;
    locator& places_;
    hash_map<site_id, site_facts> facts_;
    hash_map<std::array<u64, 2>, const unwind_rule*, hash_bytes> rules_by_place_;
    std::deque<unwind_rule> rules_;
    unwind_rule x86_64_guess_;
    unwind_rule arm64_guess_;
    bool has_warned_ = false;
};

} // namespace opsift::perf
