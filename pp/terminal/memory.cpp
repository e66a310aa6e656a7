#include "pp/terminal/memory.h"

#include "config.h"

#ifdef HAVE_MALLOPT
#include <malloc.h>
#endif

namespace opsift {

// Huge pages are not asked for. They gain a fifth at best, and in a virtual machine that gives free memory
// back to its host, they double the time of a large report.
void keep_freed_memory() {
#ifdef HAVE_MALLOPT
    ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
    ::mallopt(M_TRIM_THRESHOLD, 256 << 20);
    ::mallopt(M_TOP_PAD, 4 << 20);
#endif
}

} // namespace opsift
