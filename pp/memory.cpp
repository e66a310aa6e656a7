#include "pp/memory.h"

#include "config.h"

#include <sys/mman.h>
#ifdef HAVE_MALLOPT
#include <malloc.h>
#endif

#include <cstdint>
#include <cstdlib>
#include <new>

namespace opsift {

void keep_freed_memory() {
#ifdef HAVE_MALLOPT
    ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
    ::mallopt(M_TRIM_THRESHOLD, 256 << 20);
    ::mallopt(M_TOP_PAD, 4 << 20);
    // This leaves the start of the heap with huge pages, for the small blocks too.
    ::operator delete(::operator new(24 << 20, std::nothrow));
#endif
}

} // namespace opsift

// Large tables are read in no order, and faulting them in page by page took a fifth of a large report.
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    constexpr std::size_t huge_page = 2 << 20;
    char* block = static_cast<char*>(std::malloc(size == 0 ? 1 : size));
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(block) % huge_page;
    if (block != nullptr && size >= skipped + huge_page)
        ::madvise(block + skipped, (size - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
    return block;
}

void* operator new(std::size_t size) {
    if (void* block = operator new(size, std::nothrow))
        return block;
    throw std::bad_alloc();
}

void operator delete(void* block) noexcept {
    std::free(block);
}

void operator delete(void* block, std::size_t /*size*/) noexcept {
    std::free(block);
}
