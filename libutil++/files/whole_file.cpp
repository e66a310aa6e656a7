#include "libutil++/files/whole_file.h"

#include "libutil++/error.h"

#include <sys/mman.h>
#include <unistd.h>

namespace opsift {

whole_file::whole_file(const regular_file& file) {
    // Files in /proc claim to be empty.
    constexpr u64 smallest_mapped = u64{32} << 10;
    if (file.size() < smallest_mapped) {
        *this = whole_file(read_file(file));
        return;
    }
    const auto size = static_cast<size_t>(file.size());
    if (size != file.size())
        fail("{}: too large for this machine", file.path());
    void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.fd(), 0);
    if (start == MAP_FAILED)
        fail_errno(file.path());
    owner_.reset(start, [size](void* mapped) { ::munmap(mapped, size); });
    bytes_ = {static_cast<const char*>(start), size};
    is_mapped_ = true;
}

whole_file::whole_file(std::string bytes) {
    const auto owned = std::make_shared<std::string>(std::move(bytes));
    owner_ = owned;
    bytes_ = *owned;
}

void whole_file::release(std::string_view part) const {
    if (!is_mapped_ || part.empty())
        return;
    const auto page = static_cast<size_t>(::sysconf(_SC_PAGESIZE));
    const auto offset = static_cast<size_t>(part.data() - bytes_.data());
    const size_t first = (offset + page - 1) / page * page;
    const size_t last = (offset + part.size()) / page * page;
    if (first < last)
        ::madvise(static_cast<char*>(owner_.get()) + first, last - first, MADV_DONTNEED);
}

} // namespace opsift
