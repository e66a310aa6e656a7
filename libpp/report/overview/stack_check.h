// Whether stacks reach the start of their thread, and if not, why.
#pragma once

#include "libpp/name/named_profile.h"
#include "libpp/report/overview/symbol_roles.h"

namespace opsift {

// Shares are from 0 to 1, of the samples that have user code on their stack.
struct stack_check {
    stack_method method = stack_method::unknown; // then nothing else is known
    u32 limit = 0;                               // see stack_facts
    double cut = 0;                              // at that limit
    double broken = 0;                           // by code that cannot be unwound
    image_id culprit = no<image_id>;             // where most of the broken ones end
};

// Of all the samples that were read, as it is those that --focus misses. `built` is a report on them.
stack_check check_stacks(const named_profile& named, const report& built, const symbol_roles& roles);

} // namespace opsift
