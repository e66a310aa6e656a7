#include "libpp/read/perf/file_writer.h"

#include <algorithm>
#include <array>

namespace opsift::perf {

std::string file_start(const raw_sections& sections, u64 data_size, std::endian order) {
    size_t attribute_size = 0;
    std::string ids;
    for (const raw_event& each : sections.events) {
        attribute_size = std::max(attribute_size, each.attribute.size());
        ids += each.ids;
    }
    std::string entries;
    u64 ids_at = file_header_size;
    for (const raw_event& each : sections.events) {
        entries += each.attribute;
        entries.append(attribute_size - each.attribute.size(), '\0');
        append<u64>(entries, std::exchange(ids_at, ids_at + each.ids.size()), order);
        append<u64>(entries, each.ids.size(), order);
    }
    std::array<u64, 4> features{};
    for (const auto& [bit, content] : sections.features)
        features.at(bit / 64) |= u64{1} << bit % 64;

    std::string bytes = order == std::endian::little ? "PERFILE2" : "2ELIFREP";
    // The last two are the section of obsolete event names.
    for (const u64 word :
         std::initializer_list<u64>{file_header_size, attribute_size + section_size, ids_at, entries.size(),
                                    ids_at + entries.size(), data_size, 0, 0})
        append(bytes, word, order);
    for (const u64 word : features)
        append(bytes, word, order);
    return bytes + ids + entries;
}

std::string file_end(const raw_sections& sections, u64 offset, std::endian order) {
    std::string table;
    std::string contents;
    for (const auto& [bit, content] : sections.features) {
        append<u64>(table, offset + section_size * sections.features.size() + contents.size(), order);
        append<u64>(table, content.size(), order);
        contents += content;
    }
    return table + contents;
}

} // namespace opsift::perf
