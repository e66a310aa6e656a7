// The header and the sections that lie around the records in the excerpt of a perf.data.
#pragma once

#include "libpp/read/perf/metadata.h"
#include "libutil++/byte_cursor.h"

#include <cstring>
#include <span>
#include <string>

namespace opsift::perf {

template <class T>
void store(char* at, T value, std::endian order) {
    value = order == std::endian::native ? value : swap_bytes(value);
    std::memcpy(at, &value, sizeof value);
}

template <class T>
void append(std::string& bytes, T value, std::endian order) {
    bytes.append(sizeof value, '\0');
    store(bytes.data() + bytes.size() - sizeof value, value, order);
}

// The events and the machine stay, and the build ids of the images that are `used`.
raw_sections sections_for_excerpt(const raw_sections& all_of_them, std::span<const image* const> used,
                                  std::endian order);

// What comes before records of that size.
std::string file_start(const raw_sections& sections, u64 data_size, std::endian order);

// What comes after the records, which end at `offset`.
std::string file_end(const raw_sections& sections, u64 offset, std::endian order);

} // namespace opsift::perf
