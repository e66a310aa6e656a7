#include "libpp/read/session/sample_file.h"

#include "libutil++/byte_cursor.h"
#include "libutil++/files/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace opsift {
namespace {

constexpr size_t buffer_size = size_t{128} << 10;
constexpr size_t descriptor_size = 32;
constexpr size_t slot_size = 16;
constexpr size_t bucket_size = 4;
constexpr u32 oldest_version = 0x11;
constexpr u32 newest_version = 0x13;

// Where the fields lie that come after the first 28 bytes, which all layouts share.
struct layout {
    u32 version;
    size_t mhz, mtime, callee_is_kernel, anonymous_start, size;
};

constexpr layout layouts[] = {
    {0x13, 32, 40, 48, 56, 72}, {0x13, 28, 36, 44, 48, 64}, // 64-bit, then i386
    {0x12, 32, 40, 48, 64, 88}, {0x12, 28, 36, 44, 60, 80}, //
    {0x11, 32, 40, 48, 64, 88}, {0x11, 28, 36, 40, 56, 76}, // the last has a 32-bit mtime
};
constexpr size_t smallest_file = 64 + descriptor_size;

struct table_start {
    recorded_header header;
    std::endian order;
    size_t first_entry; // its offset in the file
    u64 entries;
};

recorded_header parse_header(std::string_view bytes, std::endian order, const layout& fields) {
    const auto word = [&](size_t at) { return load<u32>(bytes.data() + at, order); };
    const auto wide = [&](size_t at) { return load<u64>(bytes.data() + at, order); };
    const bool has_wide_mtime = fields.callee_is_kernel - fields.mtime == 8;
    const auto mhz = std::bit_cast<double>(wide(fields.mhz));
    return {.version = fields.version,
            .cpu_type = word(8),
            .event_code = word(12),
            .unit_mask = word(16),
            .count = word(20),
            .is_kernel = word(24) != 0,
            .callee_is_kernel = word(fields.callee_is_kernel) != 0,
            .mhz = mhz > 0 ? mhz : 0,
            .mtime = has_wide_mtime ? wide(fields.mtime) : word(fields.mtime),
            .anonymous_start = wide(fields.anonymous_start),
            .callee_anonymous_start = wide(fields.anonymous_start + 8)};
}

// Nothing records the layout, but only the right one gives a number of slots that fits the file's size.
table_start parse_start(std::string_view bytes, u64 file_size) {
    if (bytes.size() < smallest_file)
        fail("Can't read sample file header: the file has only {} bytes", bytes.size());
    if (!bytes.starts_with("DAE\n"))
        fail("not a sample file: bad magic number");
    const std::endian order = bytes[4] == 0 && bytes[7] != 0 ? std::endian::big : std::endian::little;
    const auto version = load<u32>(bytes.data() + 4, order);
    if (version < oldest_version || version > newest_version)
        fail("samples files version mismatch: this is version {:#x}, and {:#x} to {:#x} are read", version,
             oldest_version, newest_version);

    for (const layout& fields : layouts) {
        if (fields.version != version || bytes.size() < fields.size + descriptor_size)
            continue;
        const u64 slots = load<u32>(bytes.data() + fields.size, order);
        const u64 used = load<u32>(bytes.data() + fields.size + 4, order);
        if (slots == 0 || file_size != fields.size + descriptor_size + slots * (slot_size + bucket_size))
            continue;
        if (used == 0 || used > slots)
            fail("offset {}: Invalid argument: {} of {} slots are said to be in use", fields.size + 4, used,
                 slots);
        // Slot 0 is never used.
        return {parse_header(bytes, order, fields), order, fields.size + descriptor_size + slot_size,
                used - 1};
    }
    fail("Invalid argument: its size, {} bytes, does not fit its number of slots", file_size);
}

void add_entries(const char* at, size_t count, std::endian order, u64 period, std::vector<cell>& cells) {
    for (const char* end = at + count * slot_size; at != end; at += slot_size)
        if (const u64 samples = load<u32>(at + 8, order); samples != 0)
            cells.push_back({load<u64>(at, order), {samples, samples * period}});
}

} // namespace

recorded_header sample_file_reader::read(int folder_fd, const std::string& folder, const char* name,
                                         u64 period, std::vector<cell>& cells) {
    if (!buffer_)
        buffer_ = std::make_unique_for_overwrite<char[]>(buffer_size);
    const auto path = [&] { return folder + "/" + name; };

    // Most files are small, and one read gives both their bytes and their size.
    descriptor fd(::openat(folder_fd, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    const ssize_t got = fd ? ::read(fd.get(), buffer_.get(), buffer_size) : -1;
    if (got < 0)
        fail_errno(path());
    std::optional<regular_file> large;
    if (static_cast<size_t>(got) == buffer_size)
        large.emplace(std::move(fd), path());

    table_start table{};
    try {
        table = parse_start({buffer_.get(), static_cast<size_t>(got)},
                            large ? large->size() : static_cast<u64>(got));
    } catch (const error& damage) {
        fail("{}: {}", path(), damage.what());
    }

    if (!large) {
        cells.reserve(static_cast<size_t>(table.entries));
        add_entries(buffer_.get() + table.first_entry, static_cast<size_t>(table.entries), table.order,
                    period, cells);
        return table.header;
    }
    // A sparse file can claim far more entries than it has bytes on disk.
    cells.reserve(static_cast<size_t>(std::min<u64>(table.entries, u64{1} << 24)));
    populate_up_to(pool_, cells, size_t{1} << 22);
    for (u64 done = 0; done < table.entries;) {
        const auto count = static_cast<size_t>(std::min<u64>(table.entries - done, buffer_size / slot_size));
        if (large->read_at(table.first_entry + done * slot_size, {buffer_.get(), count * slot_size}) <
            count * slot_size)
            fail("{}: the file shrank while it was read", path());
        add_entries(buffer_.get(), count, table.order, period, cells);
        done += count;
    }
    return table.header;
}

} // namespace opsift
