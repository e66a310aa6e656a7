#include "libpp/read/perf/file_header.h"

#include "libpp/read/perf/perf_reader.h"

namespace opsift::perf {
namespace {

constexpr u64 pipe_header_size = 16;
constexpr u64 featureless_header_size = 72;
constexpr u64 most_ids = u64{1} << 24;

section read_section(byte_cursor& from) {
    return {from.read<u64>(), from.read<u64>()};
}

// They are an array of the recorder's `long`, whose size matters only if that is big-endian.
std::bitset<256> parse_feature_bits(std::string_view bytes, std::endian order) {
    const auto parse = [&](size_t word_size) {
        std::bitset<256> bits;
        const size_t flip = order == std::endian::big ? word_size - 1 : 0;
        for (size_t bit = 0; bit < bits.size(); ++bit)
            bits[bit] = (static_cast<u8>(bytes[(bit / 8) ^ flip]) >> bit % 8 & 1) != 0;
        return bits;
    };
    using feature::host_name; // which perf always records
    return !parse(8)[host_name] && parse(4)[host_name] ? parse(4) : parse(8);
}

} // namespace

file_header parse_file_header(std::string_view head, const std::string& name) {
    if (!head.starts_with("PERFILE2") && !head.starts_with("2ELIFREP"))
        fail("{}: {}", name,
             is_perf_data(head) ? "the PERFFILE format, which perf dropped in 2012, is not supported"
                                : "not a perf.data file");
    file_header header{.order = head.starts_with('P') ? std::endian::little : std::endian::big};
    const u64 size =
        head.size() < pipe_header_size ? pipe_header_size : load<u64>(head.data() + 8, header.order);
    if (size != pipe_header_size && size != featureless_header_size && size != file_header_size)
        fail("{}: offset 8: no perf.data header has the size {}", name, size);
    if (head.size() < size)
        fail("{}: the perf.data header is truncated at offset {}", name, head.size());

    header.is_pipe = size == pipe_header_size;
    header.data.offset = size;
    if (header.is_pipe)
        return header;
    byte_cursor fields(head, header.order, name);
    fields.seek(pipe_header_size);
    header.attribute_entry_size = fields.read<u64>();
    header.attributes = read_section(fields);
    header.data = read_section(fields);
    if (size == file_header_size)
        header.features = parse_feature_bits(head.substr(featureless_header_size), header.order);
    return header;
}

void read_attributes(const file_header& header, const section_reader& read, metadata& facts) {
    const std::string& name = facts.input_name();
    const auto read_whole = [&](section part) {
        std::optional<std::string> bytes = part.size == 0 ? std::string() : read(part);
        if (!bytes)
            fail("{}: offset {}: the event attributes are truncated or missing", name, part.offset);
        return std::move(*bytes);
    };
    constexpr u64 least_attribute_size = 48;
    const u64 entry_size = header.attribute_entry_size;
    if (entry_size < least_attribute_size + section_size || header.attributes.size < entry_size)
        fail("{}: offset 16: the header describes no event attributes", name);

    const std::string entries = read_whole(header.attributes);
    u64 id_count = 0;
    for (byte_cursor entry(entries, header.order, name); entry.left() >= entry_size;) {
        const std::string_view attribute_bytes = entry.take(entry_size - section_size);
        const section ids = read_section(entry);
        id_count += ids.size / sizeof(u64);
        if (id_count > most_ids)
            fail("{}: offset {}: the events have more than {} ids", name, header.attributes.offset, most_ids);
        facts.add_event(attribute_bytes, read_whole(ids));
    }
}

bool read_features(const file_header& header, const section_reader& read, metadata& facts) {
    bool is_whole = true;
    u64 slot = header.data.offset + header.data.size;
    for (size_t bit = 0; bit < header.features.size(); ++bit) {
        if (!header.features[bit])
            continue;
        const std::optional<std::string> entry =
            read({std::exchange(slot, slot + section_size), section_size});
        if (!entry)
            return false;
        byte_cursor fields(*entry, header.order, facts.input_name());
        const section part = read_section(fields);
        if (part.size == 0)
            continue;
        // Of the others, the last byte shows whether the file was cut.
        const bool is_wanted = facts.is_wanted_feature(bit);
        const auto content = read(is_wanted ? part : section{part.offset + part.size - 1, 1});
        is_whole = is_whole && content;
        try {
            if (content && is_wanted)
                facts.add_feature(bit, *content);
        } catch (const too_short&) {
            is_whole = false;
        }
    }
    return is_whole;
}

} // namespace opsift::perf
