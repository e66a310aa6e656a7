// The unwind rules of the code that frames lie in, from binaries and from jitdump files. One thread a table.
#pragma once

#include "libpp/model/programs.h"
#include "libpp/read/recording/process/processes.h"
#include "libpp/read/recording/process/sums.h"

#include <array>
#include <unordered_set>

namespace opsift::perf {

// How far a function that has no unwind rules has got with its frame, going by its machine code.
enum class frame_stage : u8 {
    entered, // The return address is where the call left it.
    pushed,  // On x86-64, the frame pointer has been stored but not set.
    framed,
};

// At the exact file offset `at`. `returns_to` is what the return address would be if the function had no
// frame, as an offset in the same file, if it lies there.
frame_stage stage_of_frame(const program& binary, u64 at, std::optional<u64> returns_to);

class frame_rules {
public:
    struct site_facts {
        const program* binary = nullptr;
        const jit_code* compiled = nullptr;
        bool keeps_frames = false; // mostly, as JIT code and the vdso do
    };

    // Borrows all three. `programs` may be null.
    frame_rules(program_source* programs, const processes& history, const site_table& sites)
        : programs_(programs), history_(history), sites_(sites) {}

    site_facts facts_of(site_id site);
    // Null if the code has none. The rule lives as long as the table.
    const unwind_rule* rule_for(const caller& frame) {
        const u64 offset = frame.offset - (frame.is_return_address ? 1 : 0);
        recent_rule& known = recent_[offset * 0x9e3779b97f4a7c15 >> (64 - recent_bits)];
        if (known.offset != offset || known.site != frame.site) [[unlikely]]
            known = {offset, frame.site, rule_at(frame.site, offset)};
        return known.rule;
    }

private:
    static constexpr unsigned recent_bits = 11;

    struct recent_rule {
        u64 offset = 0;
        site_id site = site_id::unknown; // which has no rules
        const unwind_rule* rule = nullptr;
    };
    struct hash_rule {
        size_t operator()(const unwind_rule& rule) const;
    };

    const unwind_rule* rule_at(site_id site, u64 offset);
    std::optional<unwind_rule> look_up(site_id site, u64 offset);

    program_source* programs_;
    const processes& history_;
    const site_table& sites_;
    hash_map<site_id, site_facts> known_sites_;
    // A sample has most of its frames in common with the last few, and each step waits for its rule.
    std::vector<recent_rule> recent_ = std::vector<recent_rule>(size_t{1} << recent_bits);
    hash_map<std::pair<u64, site_id>, const unwind_rule*> by_place_;
    std::unordered_set<unwind_rule, hash_rule> rules_; // Few differ, so they stay in the cache.
};

} // namespace opsift::perf
