#include "libpp/image/kernel/kallsyms.h"

#include "libutil++/byte_cursor.h"
#include "libutil++/strings.h"
#include "libutil++/words.h"

#include <algorithm>

namespace opsift {
namespace {

constexpr u64 smallest_page = 4096;

// Eight digits at once, without a branch. Nothing unless all are digits in lower case.
[[gnu::always_inline]] inline std::optional<u32> eight_hex_digits(const char* at) {
    constexpr u64 ones = 0x0101010101010101;
    const u64 letters = load<u64>(at, std::endian::big);
    const u64 values = ((letters & 0xf * ones) + (letters >> 6 & ones) * 9) & 0xf * ones;
    const u64 spelt = values + '0' * ones + ((values + 6 * ones) >> 4 & ones) * ('a' - '0' - 10);
    const u64 pairs = (values | values >> 4) & 0x00ff00ff00ff00ff;
    const u64 quads = (pairs | pairs >> 8) & 0x0000ffff0000ffff;
    return spelt == letters ? std::optional(static_cast<u32>(quads | quads >> 16)) : std::nullopt;
}

[[gnu::always_inline]] inline u64 take_address(std::string_view& line) {
    constexpr size_t usual_digits = 16;
    if (line.size() > usual_digits && line[usual_digits] == ' ') [[likely]] {
        const std::optional<u32> high =
            line.starts_with("ffffffff") ? ~u32{0} : eight_hex_digits(line.data());
        const std::optional<u32> low = eight_hex_digits(line.data() + usual_digits / 2);
        if (high && low) [[likely]] {
            line.remove_prefix(usual_digits);
            return u64{*high} << 32 | *low;
        }
    }
    u64 address = 0;
    for (; !line.empty() && text::is_hex_digit(line.front()); line.remove_prefix(1))
        address = address << 4 | text::hex_value(line.front());
    return address;
}

struct listed_symbol {
    u64 address = 0; // also for a line that is to be passed over
    char type = 0;
    std::string_view name;
    std::optional<std::string_view> module;
};

// Removes the line from `rest`.
[[gnu::always_inline]] inline listed_symbol take_symbol(std::string_view& rest) {
    std::string_view name = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), name.size() + 1));
    const u64 address = take_address(name);
    if (name.size() < 4 || name[0] != ' ' || name[2] != ' ') [[unlikely]]
        return {};
    const char type = name[1];
    name.remove_prefix(3);
    if (name.back() == '\r' || name.back() == ' ') [[unlikely]]
        name = trim(name);
    const size_t bracket = name.ends_with(']') ? name.rfind('[') : text::nowhere;
    if (bracket == text::nowhere) [[likely]]
        return {name.empty() ? 0 : address, type, name, std::nullopt};

    const std::string_view own = trim(name.substr(0, bracket));
    if (own.empty() || own.size() == bracket || own.starts_with('$') || own.starts_with(".L"))
        return {};
    return {address, type, own, name.substr(bracket + 1, name.size() - bracket - 2)};
}

u64 address_of_line(const kallsyms_line& line) {
    return line.address;
}

// Of the aliases at one address the last stays, as in OProfile.
void sort_and_drop_aliases(std::vector<kallsyms_line>& lines) {
    std::ranges::reverse(lines);
    std::ranges::stable_sort(lines, {}, address_of_line);
    lines.erase(std::ranges::unique(lines, {}, address_of_line).begin(), lines.end());
}

std::span<const kallsyms_line> lines_within(std::span<const kallsyms_line> lines, u64 start, u64 end) {
    const auto first = std::ranges::lower_bound(lines, start, {}, address_of_line);
    return {first, std::ranges::lower_bound(first, lines.end(), end, {}, address_of_line)};
}

} // namespace

u64 listed_symbols::size_of(size_t index) const {
    const u64 end = index + 1 < lines_.size() ? address_of_line(lines_[index + 1]) : end_;
    return std::min<u64>(end - lines_[index].address, ~u32{0});
}

symbol_entry listed_symbols::symbol(u32 index) const {
    std::string_view rest = text_.substr(lines_[index].position);
    return {take_symbol(rest).name, lines_[index].address - shown_from_, size_of(index)};
}

// Several searches go in step, so that their cache misses overlap.
void listed_symbols::find(std::span<const u64> offsets, std::span<u32> symbols) const {
    constexpr size_t in_step = 16;
    std::ranges::fill(symbols.first(offsets.size()), lines_.empty() ? uncovered : 0);
    for (size_t first = 0; first < offsets.size() && !lines_.empty(); first += in_step) {
        const size_t end = std::min(first + in_step, offsets.size());
        for (u32 left = symbol_count(); left > 1; left -= left / 2)
            for (size_t at = first; at < end; ++at)
                symbols[at] +=
                    left / 2 * u32{lines_[symbols[at] + left / 2].address <= origin_ + offsets[at]};
        for (size_t at = first; at < end; ++at)
            if (origin_ + offsets[at] - lines_[symbols[at]].address >= size_of(symbols[at]))
                symbols[at] = uncovered;
    }
}

kallsyms::kallsyms(whole_file file)
    : file_(std::move(file)), text_(without_bom(file_.bytes()).substr(0, ~u32{0})) {
    constexpr size_t usual_line = 44;
    core_.reserve(text_.size() / (usual_line / 2));
    populate_up_to(workers{1}, core_, text_.size() / usual_line);
    u64 last_address = 0;
    bool is_sorted = true;
    for (std::string_view rest = text_; !rest.empty();) {
        __builtin_prefetch(rest.data() + std::min<size_t>(rest.size(), 2048));
        const auto position = static_cast<u32>(rest.data() - text_.data());
        const auto [address, type, name, module] = take_symbol(rest);
        if (address == 0) [[unlikely]]
            continue;
        if (module) [[unlikely]] {
            module_lines& owner = modules_[*module];
            owner.lines.push_back({address, position});
            if (type == 't' || type == 'T')
                owner.first_function = std::min(owner.first_function, address);
            continue;
        }
        if (address == last_address)
            core_.pop_back();
        core_.emplace_back() = {address, position};
        is_sorted &= address >= last_address;
        last_address = address;
        if (name.size() > 6 || name.front() != '_') [[likely]]
            continue;
        if (name == "_text" || (name == "_stext" && !text_start_))
            text_start_ = address;
        else if (name == "_etext")
            text_end_ = address;
    }
    text_end_ = text_end_.value_or(last_address + smallest_page);
    if (!is_sorted)
        sort_and_drop_aliases(core_);
    for (auto& [name, owner] : modules_)
        sort_and_drop_aliases(owner.lines);
}

std::optional<u64> kallsyms::address_of(std::string_view name) const {
    for (std::string_view rest = text_; !rest.empty();)
        if (const listed_symbol next = take_symbol(rest);
            next.address != 0 && !next.module && next.name == name)
            return next.address;
    return std::nullopt;
}

std::optional<u64> kallsyms::module_start(std::string_view name) const {
    const auto found = modules_.find(name);
    if (found == modules_.end() || found->second.first_function == ~u64{0})
        return std::nullopt;
    return found->second.first_function & ~(smallest_page - 1);
}

listed_symbols kallsyms::code(u64 anchor) const {
    return {text_, lines_within(core_, *text_start_, *text_end_), *text_end_, *text_start_, anchor};
}

listed_symbols kallsyms::everything(u64 anchor) const {
    const u64 end = core_.back().address;
    return {text_, lines_within(core_, *text_start_, end), end, 0, anchor};
}

listed_symbols kallsyms::module(std::string_view name, u64 start) const {
    const auto found = modules_.find(name);
    const auto lines = found == modules_.end() ? std::span<const kallsyms_line>() : found->second.lines;
    return {text_, lines_within(lines, start, ~u64{0}), ~u64{0}, start, start};
}

} // namespace opsift
