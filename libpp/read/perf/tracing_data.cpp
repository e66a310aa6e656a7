#include "libpp/read/perf/tracing_data.h"

#include "libutil++/byte_cursor.h"
#include "libutil++/strings.h"

namespace opsift::perf {
namespace {

std::string_view read_text(byte_cursor& data) {
    return data.take_string(data.rest().find('\0') + 1);
}

// A count, and that many files, each of which starts "name: sched_switch\nID: 316\n".
void read_formats(byte_cursor& data, std::string_view system, tracepoints& found) {
    constexpr size_t longest_name = 255; // They are the names of folders.
    for (u32 count = data.read<u32>(); count > 0; --count) {
        std::string_view format = data.take(data.read<u64>());
        std::string_view name = take_until(format, '\n');
        std::string_view id = take_until(format, '\n');
        if (take_until(name, ':') != "name" || take_until(id, ':') != "ID")
            continue;
        if (const std::optional<u64> config = parse_number(trim(id))) {
            found.names[*config] = fmt::format("{}:{}", system.substr(0, longest_name), trim(name));
            found.formats[*config] = format;
        }
    }
}

} // namespace

tracepoints read_tracepoints(std::string_view tracing_data) {
    tracepoints found;
    constexpr std::string_view magic = "\027\010Dtracing";
    if (!tracing_data.starts_with(magic))
        return found;
    try {
        byte_cursor head(tracing_data.substr(magic.size()), std::endian::little, {});
        read_text(head); // the version
        const std::endian order = head.read<u8>() != 0 ? std::endian::big : std::endian::little;
        byte_cursor data(head.rest(), order, {});
        data.skip(sizeof(u8) + sizeof(u32)); // the sizes of a long and of a page
        for (int file = 0; file < 2; ++file) {
            read_text(data); // header_page, header_event
            data.skip(data.read<u64>());
        }
        read_formats(data, "ftrace", found);
        for (u32 systems = data.read<u32>(); systems > 0; --systems) {
            const std::string_view system = read_text(data);
            read_formats(data, system, found);
        }
        found.size = tracing_data.size() - data.left();
    } catch (const too_short&) {
        found.size = 0;
    }
    return found;
}

} // namespace opsift::perf
