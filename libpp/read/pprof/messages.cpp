#include "libpp/read/pprof/messages.h"

#include <protozero/pbf_reader.hpp>

#include <initializer_list>

namespace opsift::pprof {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

// An entry takes two bytes in the file, and a thousandth of that once it is gzipped.
constexpr size_t most_entries = size_t{1} << 25;
// Decoded, so many bytes of samples stay in a core's own cache.
constexpr size_t run_size = size_t{64} << 10;

// protozero checks wire types only by assert.
void expect(const pbf_reader& field, pbf_wire_type type) {
    if (field.wire_type() != type)
        throw damaged(fmt::format("field {} has the wrong wire type", field.tag()));
}

u64 number(pbf_reader& field) {
    expect(field, pbf_wire_type::varint);
    return field.get_uint64();
}

std::string_view bytes_of(pbf_reader& field) {
    expect(field, pbf_wire_type::length_delimited);
    const protozero::data_view view = field.get_view();
    return {view.data(), view.size()};
}

template <class T>
void append(std::vector<T>& table, const T& entry) {
    if (table.size() == most_entries)
        throw damaged(fmt::format("a list has more than the limit of {} entries", most_entries));
    table.push_back(entry);
}

void append_numbers(pbf_reader& field, std::vector<u64>& numbers) {
    if (field.wire_type() != pbf_wire_type::length_delimited) {
        append(numbers, number(field));
        return;
    }
    const std::string_view packed = bytes_of(field);
    for (const char *at = packed.data(), *end = at + packed.size(); at != end;)
        append<u64>(numbers, protozero::decode_varint(&at, end));
}

// Calls read(field) for each field of a message; it returns false for one that it leaves unread.
template <class Read>
void for_each_field(std::string_view message, Read read) {
    try {
        for (pbf_reader field(message.data(), message.size()); field.next();)
            if (!read(field))
                field.skip();
    } catch (const protozero::end_of_buffer_exception&) {
        throw damaged("a message is cut short");
    } catch (const protozero::exception&) {
        throw damaged("a message is malformed");
    }
}

// A message whose fields 1, 2 and so on are numbers, for these members.
template <class T>
T decode_numbers(pbf_reader& message, std::initializer_list<u64 T::*> members) {
    T decoded;
    for_each_field(bytes_of(message), [&](pbf_reader& field) {
        if (field.tag() > members.size())
            return false;
        u64 T::* const member = members.begin()[field.tag() - 1];
        decoded.*member = number(field);
        return true;
    });
    return decoded;
}

value_type decode_value_type(pbf_reader& message) {
    return decode_numbers(message, {&value_type::type, &value_type::unit});
}

function decode_function(pbf_reader& message) {
    constexpr u32 symbol_start_field = 1000;
    pbf_reader again = message;
    auto decoded =
        decode_numbers(message, {&function::id, &function::name, &function::system_name, &function::file});
    for_each_field(bytes_of(again), [&](pbf_reader& field) {
        if (field.tag() != symbol_start_field || field.wire_type() != pbf_wire_type::varint)
            return false;
        decoded.symbol_start = number(field);
        return true;
    });
    return decoded;
}

location decode_location(pbf_reader& message, std::vector<line>& lines) {
    location decoded{.first_line = static_cast<u32>(lines.size())};
    for_each_field(bytes_of(message), [&](pbf_reader& field) {
        if (field.tag() == 1)
            decoded.id = number(field);
        else if (field.tag() == 2)
            decoded.mapping = number(field);
        else if (field.tag() == 3)
            decoded.address = number(field);
        else if (field.tag() == 4)
            append(lines, decode_numbers(field, {&line::function, &line::number}));
        else
            return false;
        return true;
    });
    decoded.line_count = static_cast<u32>(lines.size()) - decoded.first_line;
    return decoded;
}

bool decode_table_entry(pbf_reader& field, tables& decoded) {
    const u32 tag = field.tag();
    if (tag == sample_type_field)
        append(decoded.sample_types, decode_value_type(field));
    else if (tag == mapping_field)
        append(decoded.mappings,
               decode_numbers(field, {&mapping::id, &mapping::start, &mapping::limit, &mapping::file_offset,
                                      &mapping::file, &mapping::build_id}));
    else if (tag == location_field)
        append(decoded.locations, decode_location(field, decoded.lines));
    else if (tag == function_field)
        append(decoded.functions, decode_function(field));
    else if (tag == string_field)
        append(decoded.strings, bytes_of(field));
    else if (tag == drop_frames_field)
        decoded.drop_frames = number(field);
    else if (tag == keep_frames_field)
        decoded.keep_frames = number(field);
    else if (tag == duration_field)
        decoded.duration_ns = number(field);
    else if (tag == period_type_field)
        decoded.period_type = decode_value_type(field);
    else if (tag == period_field)
        decoded.period = number(field);
    else
        return false;
    return true;
}

} // namespace

bool starts_like_profile(std::string_view head) {
    // Much text is well-formed as protobuf. But a profile has an empty string, and fields numbered 1.
    if (head.find('\0') == std::string_view::npos && head.find('\x08') == std::string_view::npos)
        return false;
    constexpr size_t enough = 3;
    size_t messages = 0;
    try {
        for_each_field(head, [&](pbf_reader& field) {
            if (field.tag() > string_field)
                return false;
            bytes_of(field);
            ++messages;
            return true;
        });
    } catch (const damaged&) {
        return messages >= enough;
    }
    return messages != 0;
}

tables decode_tables(std::string_view bytes) {
    tables decoded;
    std::vector<std::string_view>& runs = decoded.sample_runs;
    for_each_field(bytes, [&](pbf_reader& field) {
        if (field.tag() != sample_field)
            return decode_table_entry(field, decoded);
        const std::string_view message = bytes_of(field);
        if (runs.empty() || runs.back().size() >= run_size)
            runs.push_back(runs.empty() ? bytes.substr(0, 0) : runs.back().substr(runs.back().size()));
        runs.back() = {runs.back().data(), message.data() + message.size()};
        return true;
    });
    return decoded;
}

void sample_batch::decode(std::string_view run) {
    bounds_.resize(1);
    locations_.clear();
    values_.clear();
    labels_.clear();
    const auto read_part = [&](pbf_reader& field) {
        if (field.tag() == 1)
            append_numbers(field, locations_);
        else if (field.tag() == 2)
            append_numbers(field, values_);
        else if (field.tag() == 3)
            append(labels_, decode_numbers(field, {&label::key, &label::text, &label::number}));
        else
            return false;
        return true;
    };
    for_each_field(run, [&](pbf_reader& field) {
        if (field.tag() != sample_field)
            return false;
        for_each_field(bytes_of(field), read_part);
        bounds_.push_back({locations_.size(), values_.size(), labels_.size()});
        return true;
    });
}

} // namespace opsift::pprof
