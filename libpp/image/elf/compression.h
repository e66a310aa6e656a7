// Compressed binaries and sections. Damaged data is an error that names `path`.
#pragma once

#include "libpp/image/elf/elf_file.h"

namespace opsift {

// The most that a compressed module or a MiniDebugInfo section may swell to.
inline constexpr size_t largest_unpacked_file = size_t{1} << 30;

// Of gzip, xz or zstd.
std::string unpack_file(std::string_view packed, std::string_view path);

// A section's contents, be they stored plainly, with zlib or zstd, or in the older .zdebug form.
class packed_section {
public:
    packed_section(const elf_file& file, const elf_section& section);

    u64 size() const { return size_; }
    // `into` has size() bytes.
    void unpack(std::span<char> into) const;

private:
    const elf_file* file_;
    const elf_section* section_;
    std::string_view stored_;
    u32 method_ = 0;
    u64 size_ = 0;
};

} // namespace opsift
