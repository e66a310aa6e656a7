#include "libpp/image/kernel/kallsyms.h"

#include "libutil++/strings.h"
#include "libutil++/words.h"

#include <algorithm>

namespace opsift {
namespace {

constexpr u64 smallest_page = 4096;

// The text must be followed by something that is no digit.
u64 take_address(std::string_view& text) {
    u64 address = 0;
    const char* at = text.data();
    for (u8 digit = 0; (digit = text::hex_value(*at)) != text::no_digit; ++at)
        address = address << 4 | digit;
    text.remove_prefix(static_cast<size_t>(at - text.data()));
    return address;
}

// OProfile's choice among aliases.
bool is_later(const table_symbol& left, const table_symbol& right) {
    return left.ordinal > right.ordinal;
}

} // namespace

kallsyms::kallsyms(std::string text) : text_(std::move(text)) {
    constexpr size_t usual_line = 40;
    core_.reserve(text_.size() / usual_line);
    for (std::string_view rest = without_bom(text_); !rest.empty();) {
        std::string_view name = take_until(rest, '\n');
        const u64 address = take_address(name);
        if (address == 0 || name.size() < 4 || name[0] != ' ' || name[2] != ' ')
            continue;
        const char type = name[1];
        name.remove_prefix(3);
        if (name.back() == '\r' || name.back() == ' ')
            name = trim(name);

        if (const size_t bracket = name.ends_with(']') ? name.rfind('[') : name.npos; bracket != name.npos) {
            module_lines& owner = modules_[name.substr(bracket + 1, name.size() - bracket - 2)];
            name = trim(name.substr(0, bracket));
            if (name.empty() || name.size() == bracket || name.starts_with('$') || name.starts_with(".L"))
                continue;
            owner.lines.push_back({address, name.data()});
            if (type == 't' || type == 'T')
                owner.first_function = std::min(owner.first_function, address);
        } else if (!name.empty()) {
            core_.push_back({address, name.data()});
            if (name == "_text" || (name == "_stext" && !text_start_))
                text_start_ = address;
            else if (name == "_etext")
                text_end_ = address;
        } else {
            continue;
        }
        text_[static_cast<size_t>(name.data() + name.size() - text_.data())] = '\0';
    }
}

std::optional<u64> kallsyms::address_of(std::string_view name) const {
    const auto found = std::ranges::find_if(core_, [&](const line& entry) { return entry.name == name; });
    return found == core_.end() ? std::nullopt : std::optional(found->address);
}

std::optional<u64> kallsyms::module_start(std::string_view name) const {
    const auto found = modules_.find(name);
    if (found == modules_.end() || found->second.first_function == ~u64{0})
        return std::nullopt;
    return found->second.first_function & ~(smallest_page - 1);
}

// There are no sizes: each symbol reaches to the next, and the last to `end`.
symbol_table kallsyms::table_of(std::span<const line> lines, u64 start, u64 end, u64 origin) {
    std::vector<table_symbol> symbols;
    symbols.reserve(lines.size());
    for (const line& entry : lines)
        if (entry.address >= start && entry.address < end)
            symbols.emplace_back() =
                table_symbol{entry.address - origin,           entry.name,
                             capped_size(end - entry.address), static_cast<u32>(&entry - lines.data()),
                             symbol_binding::global,           false};
    return {std::move(symbols), is_later};
}

symbol_table kallsyms::code() const {
    if (!text_start_)
        return {};
    return table_of(core_, *text_start_, text_end_.value_or(core_.back().address + smallest_page),
                    *text_start_);
}

symbol_table kallsyms::everything() const {
    if (!text_start_)
        return {};
    return table_of(core_, *text_start_, std::ranges::max(core_, {}, &line::address).address, 0);
}

symbol_table kallsyms::module(std::string_view name, u64 start) const {
    const auto found = modules_.find(name);
    return found == modules_.end() ? symbol_table() : table_of(found->second.lines, start, ~u64{0}, start);
}

} // namespace opsift
