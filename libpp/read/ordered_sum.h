// Adds up profiles that several threads read. They are added in the order of their numbers, so the sum is the
// same for any number of threads; and only a few wait for their turn, so memory follows the sum.
#pragma once

#include "libpp/model/profile_builder.h"
#include "libpp/read/common/request.h"
#include "libutil++/parallel.h"

namespace opsift {

// `read(index)` gives a profile with one input. The sum lists all those inputs; its slices tell them apart
// only with `request.kept.input`. If several calls throw, the exception is that of the lowest index.
profile sum_in_order(workers pool, size_t count, const read_request& request,
                     const std::function<profile(size_t)>& read);

} // namespace opsift
