#include "libpp/read/excerpt/excerpt.h"

#include "libutil++/words.h"

namespace opsift {

bool has_kernel_address(std::string_view bytes) {
    constexpr size_t digits = 16;
    for (size_t at = bytes.find("ff"); at != text::nowhere; at = bytes.find("ff", at + 1))
        if (at + digits <= bytes.size() && std::ranges::all_of(bytes.substr(at, digits), text::is_hex_digit))
            return true;
    return false;
}

void save_stream(input_stream& source, const std::string& path) {
    output copy(path);
    std::string buffer(size_t{1} << 20, '\0');
    while (const size_t got = source.read(buffer))
        copy.write({buffer.data(), got});
    copy.commit();
}

} // namespace opsift
