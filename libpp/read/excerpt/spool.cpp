#include "libpp/read/excerpt/spool.h"

#include "libutil++/byte_cursor.h"

#include <algorithm>
#include <array>

namespace opsift {

void spool::add(u64 tag, std::string_view bytes) {
    const std::array<u64, 2> head{tag, bytes.size()};
    file_.write({reinterpret_cast<const char*>(head.data()), sizeof head});
    file_.write(bytes);
}

void spool::replay(const std::function<void(u64, std::string_view)>& visit) {
    file_.commit();
    const regular_file stored(path_);
    std::string window;
    u64 window_start = 0;
    u64 offset = 0;
    const auto take = [&](u64 size) {
        if (offset + size > window_start + window.size()) {
            window.resize(static_cast<size_t>(std::max(size, u64{1} << 20)));
            window.resize(stored.read_at(offset, window));
            window_start = offset;
        }
        byte_cursor piece(window, std::endian::native, path_, window_start);
        piece.seek(std::exchange(offset, offset + size) - window_start);
        return piece.take(size);
    };
    while (offset < stored.size()) {
        const u64 tag = load<u64>(take(sizeof(u64)).data(), std::endian::native);
        visit(tag, take(load<u64>(take(sizeof(u64)).data(), std::endian::native)));
    }
}

} // namespace opsift
