#include "libpp/read/perf/file_writer.h"

#include "libpp/read/perf/sample_writer.h"
#include "libpp/read/perf/tracing_data.h"
#include "libutil++/strings.h"

#include <algorithm>
#include <array>
#include <map>

namespace opsift::perf {
namespace {

// From the host's name to the groups of events; the times of the first and last sample; the clock; what the
// PMUs can do. The others describe a container that the excerpt is not, BPF programs, or what we do not know.
bool describes_the_recording(u64 bit) {
    constexpr u64 later_ones[] = {21, 23, 28, 29, 30, 31};
    return (bit >= 3 && bit <= 17) || std::ranges::count(later_ones, bit) != 0;
}

// An entry of the table: a record's header, a pid, the id and a path.
constexpr size_t longest_id = 20;
constexpr size_t path_at = 28;

std::string vdso_entry(std::string_view build_id, std::endian order) {
    constexpr u16 user_mode = 2;
    constexpr size_t path_size = 12;
    std::string entry;
    append(entry, u32{0}, order);
    append(entry, static_cast<u16>(user_mode | build_id_size_flag), order);
    append(entry, static_cast<u16>(record_header_size + path_at + path_size), order);
    append(entry, i32{-1}, order);
    const size_t size = std::min(build_id.size() / 2, longest_id);
    for (size_t at = 0; at < longest_id; ++at)
        append(entry, at < size ? parse_hex<u8>(build_id.substr(2 * at, 2)).value_or(0) : u8{0}, order);
    append(entry, static_cast<u8>(size), order);
    entry.resize(record_header_size + path_at);
    entry += vdso_image;
    entry.resize(record_header_size + path_at + path_size);
    return entry;
}

// An id that the reading found to be of another file than the one that ran is left out too.
std::string used_build_ids(std::span<const raw_build_id> table, std::span<const image* const> used,
                           std::endian order) {
    std::multimap<std::string_view, std::string_view> ids;
    for (const image* entry : used)
        if (!entry->build_id.empty())
            ids.emplace(entry->name, entry->build_id);
    std::string kept;
    bool has_vdso = false;
    for (const raw_build_id& entry : table) {
        const auto [first, last] = ids.equal_range(entry.image_name);
        if (std::any_of(first, last,
                        [&](const auto& known) { return entry.padded_id.starts_with(known.second); })) {
            kept += entry.bytes;
            has_vdso |= entry.image_name == vdso_image;
        }
    }
    // Where perf wrote none, it was taken from the running kernel, which an archive's reader does not have.
    if (const auto vdso = ids.find(vdso_image); vdso != ids.end() && !has_vdso)
        kept += vdso_entry(vdso->second, order);
    return kept;
}

} // namespace

raw_sections sections_for_excerpt(const raw_sections& all_of_them, std::span<const image* const> used,
                                  std::endian order) {
    raw_sections kept;
    for (const auto& [attribute, ids] : all_of_them.events)
        kept.events.push_back({attribute_for_excerpt(attribute, order), ids});
    for (const auto& [bit, content] : all_of_them.features) {
        if (describes_the_recording(bit))
            kept.features[bit] = content;
        // The kernel's symbols, its strings and the names of all the machine's tasks each get the size 0.
        if (const size_t size = bit == feature::tracing_data ? read_tracepoints(content).size : 0; size != 0)
            kept.features[bit] = content.substr(0, size).append(2 * sizeof(u32) + sizeof(u64), '\0');
    }
    if (std::string table = used_build_ids(all_of_them.build_ids, used, order); !table.empty())
        kept.features[feature::build_ids] = std::move(table);
    return kept;
}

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
