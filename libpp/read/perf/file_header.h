// The header of a perf.data, and the sections around the records that it points to.
#pragma once

#include "libpp/read/perf/metadata.h"

#include <bitset>
#include <functional>
#include <optional>
#include <string>

namespace opsift::perf {

struct section {
    u64 offset = 0;
    u64 size = 0;
};

// Nothing if the input does not have all of it.
using section_reader = std::function<std::optional<std::string>(section)>;

struct file_header {
    std::endian order = std::endian::little;
    bool is_pipe = false; // then `data` reaches to the end, and there are no other sections
    u64 attribute_entry_size = 0;
    section attributes;
    section data; // of size 0 if perf did not live to finish the file
    std::bitset<256> features;

    bool is_of_directory() const { return features[24]; }
};

// These two throw, naming the input, if what they read is cut or damaged.
file_header parse_file_header(std::string_view head, const std::string& name);
void read_attributes(const file_header& header, const section_reader& read, metadata& facts);

// False if some are cut or damaged.
bool read_features(const file_header& header, const section_reader& read, metadata& facts);

} // namespace opsift::perf
