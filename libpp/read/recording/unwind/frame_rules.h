// The unwind rules of the code that frames lie in, from binaries and from jitdump files. One thread a table.
#pragma once

#include "libpp/model/programs.h"
#include "libpp/read/recording/process/processes.h"
#include "libpp/read/recording/process/sums.h"

#include <array>
#include <deque>

namespace opsift::perf {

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
    const unwind_rule* rule_for(const caller& frame, processor machine);

private:
    struct known_site {
        const program* binary = nullptr;
        u32 jitdump = 0;
        bool keeps_frames = false;
    };

    std::optional<unwind_rule> look_up(site_id site, u64 offset, processor machine);

    program_source* programs_;
    const processes& history_;
    const site_table& sites_;
    hash_map<site_id, known_site> known_sites_;
    hash_map<std::array<u64, 2>, const unwind_rule*, hash_bytes> by_place_;
    std::deque<unwind_rule> rules_;
};

} // namespace opsift::perf
