#include "libpp/annotate/objdump_parser.h"

#include "libutil++/strings.h"
#include "libutil++/words.h"

#include <utility>

namespace opsift {
namespace {

// Longer than any instruction, bundle or row of data.
constexpr u64 longest_step = 64;

// Takes a hexadecimal number from the front of `text`.
std::optional<u64> take_address(std::string_view& text) {
    u64 address = 0;
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), address, 16);
    text.remove_prefix(static_cast<size_t>(end - text.data()));
    return problem == std::errc() ? std::optional(address) : std::nullopt;
}

void skip_spaces(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
}

// With --show-raw-insn, the bytes of a long instruction go on over lines that hold nothing else.
bool is_only_bytes(std::string_view text) {
    for (; text.size() >= 3; text.remove_prefix(3))
        if (text[2] != ' ' || !parse_number<u8>(text.substr(0, 2), 16))
            return false;
    return text.empty();
}

} // namespace

objdump_line objdump_parser::parse(std::string_view line) {
    const bool follows_blank = std::exchange(follows_blank_, line.empty());
    if (std::string_view name = line;
        follows_blank && text::skip(name, "Disassembly of section ") && text::skip_last(name, ":")) {
        *this = {};
        return {objdump_line::section, 0, name};
    }
    if (line == "\t...")
        has_skipped_ = true;

    std::string_view rest = line;
    skip_spaces(rest);
    const std::optional<u64> address = take_address(rest);
    if (!address)
        return {};
    const bool is_named = line.front() != ' ' && line.size() - rest.size() >= 8 && rest.starts_with(" <") &&
                          *address >= least_next_;
    if (is_named && follows_blank && rest.ends_with(':')) {
        *this = {};
        has_label_ = true;
        least_next_ = *address;
        return {objdump_line::label, *address};
    }
    if (is_named && !has_label_ && rest.find("> ") != std::string_view::npos) {
        least_next_ = *address + 1;
        return {objdump_line::named_instruction, *address};
    }

    const bool can_come_next =
        has_label_ && *address >= least_next_ && (has_skipped_ || *address - least_next_ < longest_step);
    if (!can_come_next || !text::skip(rest, ":"))
        return {};
    skip_spaces(rest); // llvm-objdump has some
    if (!rest.starts_with('\t') || (rest.size() > 1 && is_only_bytes(rest.substr(1))))
        return {};
    least_next_ = *address + 1;
    has_skipped_ = false;
    return {objdump_line::instruction, *address};
}

} // namespace opsift
