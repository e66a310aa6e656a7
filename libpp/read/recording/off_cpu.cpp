#include "libpp/read/recording/off_cpu.h"

#include "libpp/read/recording/wire.h"

#include "libutil++/byte_cursor.h"

namespace opsift::perf {
namespace {

// In words. The cgroup follows the chain.
enum wait_field : size_t { ids, period, chain_length, chain_start };

} // namespace

bool is_wait(std::string_view head, u64 size, std::endian order) {
    if (head.size() < (chain_start + 1) * word_size || size < (chain_start + 1) * word_size)
        return false;
    const u64 length = load<u64>(head.data() + chain_length * word_size, order);
    const u64 room = size / word_size - chain_start;
    return load<u64>(head.data() + chain_start * word_size, order) == user_marker && length != 0 &&
           length <= room;
}

bool read_wait(std::string_view raw, std::endian order, sample& taken, std::vector<u64>& chain) {
    if (!is_wait(raw, raw.size(), order))
        return false;
    byte_cursor fields(raw, order, {});
    taken.pid = fields.read<i32>();
    taken.tid = fields.read<i32>();
    taken.period = fields.read<u64>();
    chain.resize(static_cast<size_t>(fields.read<u64>()));
    for (u64& address : chain)
        address = fields.read<u64>();
    taken.mode = cpu_mode::user;
    taken.ip = chain.size() > 1 ? chain[1] : 0;
    taken.chain = chain;
    taken.user = nullptr;
    return true;
}

} // namespace opsift::perf
