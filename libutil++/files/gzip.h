// Writes gzip on all threads.
#pragma once

#include "libutil++/files/output.h"

#include <functional>
#include <string>

namespace opsift {

// Compresses what render(chunk) returns for each chunk, in order, into one gzip member: not every reader goes
// on to a second. The bytes do not depend on the number of threads. A chunk must be less than 2 GiB.
void write_gzip(output& out, workers pool, size_t chunks, const std::function<std::string(size_t)>& render);

} // namespace opsift
