// Finds the callers in a copy of a thread's registers and stack: by call frame information, and where code
// has none, by frame pointers.
#pragma once

#include "libpp/read/recording/process/locator.h"
#include "libpp/read/recording/unwind/frame_rules.h"

#include <vector>

namespace opsift::perf {

// The frame whose address is a return address, or else exact.
[[gnu::always_inline]] inline caller caller_at(locator& places, cpu_mode mode, u64 address,
                                               bool is_return_address) {
    // A call can be the last instruction of its mapping.
    const u64 back = is_return_address ? 1 : 0;
    // Garbage in a chain would make every stack distinct.
    if (mode == cpu_mode::user && !places.may_be_user_code(address - back))
        return {};
    const place found = places.code_at(mode, address - back);
    if (found.site == site_id::unknown)
        return {};
    return {found.offset + back, found.site, is_return_address};
}

// An arm64 return address without its pointer authentication code.
u64 without_signature(locator& places, u64 address);

// Why the unwinding of a stack ended.
enum class stack_end : u8 { not_unwound, whole, end_of_copy, stuck };

struct architecture;
class machine_state;

// One thread an unwinder.
class unwinder {
public:
    // Borrows all three.
    unwinder(frame_rules& rules, locator& places, diagnostics& messages);

    // Appends the user part of a call chain, for the sample that the locator is at. As in the kernel's
    // chains, an address is exact if it follows a marker, and otherwise a return address.
    stack_end unwind(const user_state& user, std::vector<u64>& chain);

private:
    const unwind_rule* guess_for(const caller& frame, const architecture& machine,
                                 const machine_state& state);

    frame_rules& rules_;
    locator& places_;
    diagnostics& messages_;
    unwind_rule x86_64_framed_;
    unwind_rule x86_64_entered_;
    unwind_rule x86_64_pushed_;
    unwind_rule arm64_framed_;
    unwind_rule arm64_entered_;
    bool has_warned_ = false;
};

} // namespace opsift::perf
