#include "libpp/read/pprof/pprof_excerpt.h"

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

namespace opsift::pprof {

void excerpt_writer::add(const sample& taken) {
    protozero::pbf_writer whole(encoded_);
    protozero::pbf_writer message(whole, sample_field);
    message.add_packed_uint64(1, taken.locations.begin(), taken.locations.end());
    message.add_packed_uint64(2, taken.values.begin(), taken.values.end());
    for (const label& given : taken.labels) {
        protozero::pbf_writer fields(message, 3);
        fields.add_uint64(1, given.key);
        fields.add_uint64(given.text != 0 ? 2 : 3, given.text != 0 ? given.text : given.number);
        strings_.insert({given.key, given.text});
    }
    locations_.insert(taken.locations.begin(), taken.locations.end());
}

void excerpt_writer::keep_first_mapping() {
    if (!tables_.mappings.empty())
        mappings_.insert(tables_.mappings.front().id);
}

void excerpt_writer::find_what_is_used() {
    for (const location& each : tables_.locations) {
        if (!locations_.contains(each.id))
            continue;
        mappings_.insert(each.mapping);
        has_kernel_addresses_ |= each.address >> 63 != 0;
        for (const line& source : std::span(tables_.lines).subspan(each.first_line, each.line_count))
            functions_.insert(source.function);
    }
    for (const function& each : tables_.functions)
        if (functions_.contains(each.id))
            strings_.insert({each.name, each.system_name, each.file});
    for (const mapping& each : tables_.mappings)
        if (mappings_.contains(each.id))
            strings_.insert({each.file, each.build_id});
    for (const value_type& each : tables_.sample_types)
        strings_.insert({each.type, each.unit});
    strings_.insert(
        {tables_.period_type.type, tables_.period_type.unit, tables_.drop_frames, tables_.keep_frames});
}

std::string excerpt_writer::finish() {
    find_what_is_used();
    protozero::pbf_writer whole(encoded_);
    size_t mappings = 0;
    size_t locations = 0;
    size_t functions = 0;
    size_t strings = 0;
    for (protozero::pbf_reader field(bytes_.data(), bytes_.size()); field.next();) {
        const u32 tag = field.tag();
        if (tag == string_field) {
            // An empty one holds its place.
            const protozero::data_view text = field.get_view();
            whole.add_string(tag, text.data(), strings_.contains(strings++) ? text.size() : 0);
        } else if (tag == sample_type_field || tag == period_type_field ||
                   (tag == mapping_field && mappings_.contains(tables_.mappings[mappings++].id)) ||
                   (tag == location_field && locations_.contains(tables_.locations[locations++].id)) ||
                   (tag == function_field && functions_.contains(tables_.functions[functions++].id))) {
            whole.add_bytes(tag, field.get_view());
        } else if (tag >= drop_frames_field && tag <= period_field &&
                   field.wire_type() == protozero::pbf_wire_type::varint) {
            whole.add_uint64(tag, field.get_uint64());
        } else {
            field.skip();
        }
    }
    return std::move(encoded_);
}

} // namespace opsift::pprof
