#include "libpp/read/dump/hex_dump.h"

#include "libpp/read/recording/off_cpu.h"
#include "libpp/read/recording/wire.h"
#include "libutil++/strings.h"
#include "libutil++/words.h"

#include <algorithm>
#include <array>

namespace opsift::dump {
namespace {

constexpr size_t first_column = 10;
constexpr size_t bytes_a_line = 16;
constexpr size_t word = sizeof(u64);
constexpr std::endian order = std::endian::native;

} // namespace

bool is_hex_line(std::string_view line) {
    return line.size() > first_column && line.starts_with(".  ") && line[7] == ':';
}

void decode_hex_lines(std::string_view lines, size_t wanted, std::string& bytes) {
    bytes.clear();
    while (!lines.empty() && bytes.size() < wanted) {
        const std::string_view line = take_until(lines, '\n');
        if (!is_hex_line(line))
            continue;
        if (parse_number(line.substr(3, 4), 16) != bytes.size())
            return;
        std::array<char, bytes_a_line> row{};
        size_t count = 0;
        for (size_t at = first_column; count < row.size() && at + 1 < line.size(); at += 3) {
            const u8 high = text::hex_value(line[at]);
            const u8 low = text::hex_value(line[at + 1]);
            if ((high | low) >= text::no_digit)
                break;
            row[count++] = static_cast<char>(high << 4 | low);
        }
        bytes.append(row.data(), count);
    }
}

bool is_sample_record(std::string_view bytes) {
    return bytes.size() >= perf::record_header_size &&
           load<u32>(bytes.data(), order) == static_cast<u32>(perf::record_type::sample);
}

u64 id_of_sample(std::string_view bytes, const perf::sample& printed) {
    const auto word_at = [&](size_t index) {
        return (index + 1) * word <= bytes.size() ? load<u64>(bytes.data() + index * word, order) : 0;
    };
    if (word_at(1) != printed.ip)
        return word_at(1); // PERF_SAMPLE_IDENTIFIER
    size_t at = 3;         // past the header, the address, and the pid and tid
    at += printed.time != 0 && word_at(at) == printed.time ? 1 : 0;
    at += word_at(at) == printed.data_address ? 1 : 0;
    // An id that equals the period is followed by that, or by the CPU and that.
    const bool is_period = word_at(at) == printed.period && word_at(at + 1) != printed.period &&
                           word_at(at + 2) != printed.period;
    return is_period ? 0 : word_at(at);
}

size_t find_wait(std::string_view bytes) {
    const size_t record_size = perf::record_size_at(bytes.data(), order);
    for (size_t at = 2 * word; at + word <= std::min(bytes.size(), sample_head_size); at += word) {
        const u32 size = load<u32>(bytes.data() + at, order);
        const size_t start = at + sizeof size;
        if (size % word == sizeof size && size < record_size && start + size <= record_size &&
            perf::is_wait(bytes.substr(start), size, order))
            return start;
    }
    return 0;
}

} // namespace opsift::dump
