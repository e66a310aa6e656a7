// The kernel's list of its own symbols: lines of `ADDRESS TYPE NAME`, with `[MODULE]` after a module's.
//
// It has a hundred thousand lines, and a small report needs a few dozen. So one pass notes the address and
// the place of each, and a name is taken from its line when it is asked for.
#pragma once

#include "libpp/model/symbols.h"
#include "libutil++/files/whole_file.h"

#include <map>
#include <optional>
#include <string>

namespace opsift {

// Kept small, since there are many.
struct [[gnu::packed]] kallsyms_line {
    u64 address;
    u32 position; // in the text
};

// Some of a list's symbols. There are no sizes: each reaches to the next. It borrows from the list.
class listed_symbols : public symbol_source {
public:
    // `lines` rise, and the last symbol reaches to `end`. Addresses are shown as counted from `shown_from`,
    // and offsets count from `origin`.
    listed_symbols(std::string_view text, std::span<const kallsyms_line> lines, u64 end, u64 shown_from,
                   u64 origin)
        : text_(text), lines_(lines), end_(end), shown_from_(shown_from), origin_(origin) {}

    u32 symbol_count() const override { return static_cast<u32>(lines_.size()); }
    symbol_entry symbol(u32 index) const override;
    void find(std::span<const u64> offsets, std::span<u32> symbols) const override;
    u64 address_of(u64 offset) const override { return origin_ - shown_from_ + offset; }

private:
    u64 size_of(size_t index) const;

    std::string_view text_;
    std::span<const kallsyms_line> lines_;
    u64 end_;
    u64 shown_from_;
    u64 origin_;
};

class kallsyms {
public:
    // Lines that are not of that form are passed over, as are addresses that the kernel hid as 0.
    explicit kallsyms(whole_file file);

    // Of a symbol of the kernel proper.
    std::optional<u64> address_of(std::string_view name) const;
    // _text, or _stext on machines that do not list it. Nothing if the addresses are hidden.
    std::optional<u64> text_start() const { return text_start_; }
    // The page of the module's first function. Its name is spelt with `_`.
    std::optional<u64> module_start(std::string_view name) const;

    // These two need a text_start(). Offsets count from `anchor`.
    // From text_start() up to _etext, counted from text_start().
    listed_symbols code(u64 anchor) const;
    // Code and data, by their run-time addresses.
    listed_symbols everything(u64 anchor) const;

    listed_symbols module(std::string_view name, u64 start) const;

private:
    struct module_lines {
        std::vector<kallsyms_line> lines;
        u64 first_function = ~u64{0};
    };

    whole_file file_;
    std::string_view text_;
    std::vector<kallsyms_line> core_; // rising, with one line for an address
    std::map<std::string_view, module_lines> modules_;
    std::optional<u64> text_start_;
    std::optional<u64> text_end_;
};

} // namespace opsift
