#include "libpp/write/abi.h"

#include "libutil++/error.h"
#include "libutil++/strings.h"

#include <algorithm>
#include <cstddef>

namespace opsift {
namespace {

// Far more than any OProfile writes; it keeps the look-ups in a file that is no abi short.
constexpr size_t most_keys = 1000;

std::string_view take_word(std::string_view& text) {
    constexpr std::string_view blanks = " \t\r\n\f\v";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    const std::string_view word = text.substr(0, text.find_first_of(blanks));
    text.remove_prefix(word.size());
    return word;
}

} // namespace

machine_abi::machine_abi(std::endian order, u32 alignment) : name_("the built-in abi") {
    // The header has a 32-bit field before each of its two runs of 64-bit ones.
    const u32 padding = alignment - 4;
    values_ = {
        {"sizeof_double", 8},
        {"sizeof_u64", 8},
        {"sizeof_u8", 1},
        {"sizeof_u32", 4},
        {"sizeof_int", 4},
        {"sizeof_unsigned_int", 4},
        {"sizeof_odb_key_t", 8},
        {"sizeof_odb_index_t", 4},
        {"sizeof_odb_value_t", 4},
        {"sizeof_odb_node_nr_t", 4},
        {"sizeof_odb_descr_t", 32},
        {"sizeof_odb_node_t", 16},
        {"sizeof_struct_opd_header", 64 + 2 * padding},
        {"offsetof_node_key", 0},
        {"offsetof_node_value", 8},
        {"offsetof_node_next", 12},
        {"offsetof_descr_size", 0},
        {"offsetof_descr_current_size", 4},
        {"offsetof_header_magic", 0},
        {"offsetof_header_version", 4},
        {"offsetof_header_cpu_type", 8},
        {"offsetof_header_ctr_event", 12},
        {"offsetof_header_ctr_um", 16},
        {"offsetof_header_ctr_count", 20},
        {"offsetof_header_is_kernel", 24},
        {"offsetof_header_cpu_speed", 28 + padding},
        {"offsetof_header_mtime", 36 + padding},
        {"offsetof_header_cg_to_is_kernel", 44 + padding},
        {"offsetof_header_anon_start", 48 + 2 * padding},
        {"offsetof_header_cg_to_anon_start", 56 + 2 * padding},
        {"little_endian", order == std::endian::little ? 1 : 0},
    };
}

machine_abi machine_abi::native() {
    // alignof(u64) is 8 on i386 too; only inside a struct is it 4.
    struct padded {
        u32 narrow;
        u64 wide;
    };
    return {std::endian::native, static_cast<u32>(offsetof(padded, wide))};
}

machine_abi::machine_abi(std::string_view text, std::string name) : name_(std::move(name)) {
    const std::string_view whole = text;
    text = without_bom(text);
    for (std::string_view key = take_word(text); !key.empty(); key = take_word(text)) {
        const auto refuse = [&](std::string_view problem) {
            fail("{}: line {}: {} {}", name_, 1 + std::count(whole.data(), key.data(), '\n'),
                 printable_utf8(key.substr(0, 60)), problem);
        };
        if (key.find('\0') != std::string_view::npos)
            fail("{}: not an abi file: it has NUL bytes, as binary and UTF-16 files do", name_);
        const std::optional<u32> value = parse_number<u32>(take_word(text));
        if (!value)
            refuse("is not followed by a number");
        if (values_.size() == most_keys)
            refuse("is one key too many");
        const std::optional<u32> earlier = find(key);
        if (!earlier)
            values_.emplace_back(key, *value);
        else if (earlier != value)
            refuse("has two values");
    }
}

std::optional<u32> machine_abi::find(std::string_view key) const {
    for (const auto& [known, value] : values_)
        if (known == key)
            return value;
    return std::nullopt;
}

u32 machine_abi::operator[](std::string_view key) const {
    const std::optional<u32> value = find(key);
    if (!value)
        fail("{}: missing ABI key: {}", name_, key);
    return *value;
}

std::endian machine_abi::order() const {
    return (*this)["little_endian"] != 0 ? std::endian::little : std::endian::big;
}

std::string machine_abi::text() const {
    std::string lines;
    for (const auto& [key, value] : values_)
        lines += fmt::format("{} {}\n", key, value);
    return lines;
}

bool machine_abi::operator==(const machine_abi& other) const {
    return std::is_permutation(values_.begin(), values_.end(), other.values_.begin(), other.values_.end());
}

} // namespace opsift
