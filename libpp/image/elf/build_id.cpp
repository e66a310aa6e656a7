#include "libpp/image/elf/build_id.h"

#include "libutil++/byte_cursor.h"
#include "libutil++/strings.h"

#include <elf.h>

namespace opsift {

std::string build_id_in_notes(std::string_view notes, std::endian order, u64 alignment) {
    byte_cursor in(notes, order, "notes");
    const auto take_padded = [&](u32 size) {
        const std::string_view field = in.take(size);
        in.skip(std::min<u64>(in.left(), (0 - in.position()) & (alignment == 8 ? 7 : 3)));
        return field;
    };
    try {
        while (in.left() > 0) {
            const auto owner_size = in.read<u32>();
            const auto content_size = in.read<u32>();
            const auto type = in.read<u32>();
            const std::string_view owner = take_padded(owner_size);
            const std::string_view content = take_padded(content_size);
            if (type == NT_GNU_BUILD_ID && owner == std::string_view("GNU", sizeof "GNU"))
                return to_hex(content);
        }
    } catch (const too_short&) {
        return {};
    }
    return {};
}

bool is_build_id(std::string_view recorded) {
    return recorded.size() >= 4 && recorded.find_first_not_of("0123456789abcdef") == std::string_view::npos &&
           recorded.find_first_not_of('0') != std::string_view::npos;
}

bool is_same_build(std::string_view recorded, std::string_view actual) {
    constexpr size_t perf_digits = 40;
    std::string as_perf_has_it(actual);
    as_perf_has_it.resize(perf_digits, '0');
    return !is_build_id(recorded) || recorded == actual || recorded == as_perf_has_it;
}

std::string build_id_path(std::string_view id) {
    return fmt::format("/.build-id/{}/{}", id.substr(0, 2), id.substr(2));
}

} // namespace opsift
