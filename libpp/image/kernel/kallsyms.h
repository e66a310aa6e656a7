// The kernel's list of its own symbols: lines of `ADDRESS TYPE NAME`, with `[MODULE]` after a module's.
#pragma once

#include "libpp/image/symbols/symbol_table.h"

#include <map>
#include <optional>
#include <string>

namespace opsift {

// The tables that it makes borrow its names, and count from the address that they are given.
class kallsyms {
public:
    // Lines that are not of that form are passed over, as are addresses that the kernel hid as 0.
    explicit kallsyms(std::string text);
    kallsyms(const kallsyms&) = delete;
    kallsyms& operator=(const kallsyms&) = delete;

    // Of a symbol of the kernel proper.
    std::optional<u64> address_of(std::string_view name) const;
    // _text, or _stext on machines that do not list it. Nothing if the addresses are hidden.
    std::optional<u64> text_start() const { return text_start_; }
    // The page of the module's first function. Its name is spelt with `_`.
    std::optional<u64> module_start(std::string_view name) const;

    // From text_start() up to _etext, counted from text_start().
    symbol_table code() const;
    // Code and data, by their run-time addresses.
    symbol_table everything() const;
    symbol_table module(std::string_view name, u64 start) const;

private:
    struct line {
        u64 address;
        const char* name;
    };
    struct module_lines {
        std::vector<line> lines;
        u64 first_function = ~u64{0};
    };

    static symbol_table table_of(std::span<const line> lines, u64 start, u64 end, u64 origin);

    std::string text_;
    std::vector<line> core_;
    std::map<std::string_view, module_lines> modules_;
    std::optional<u64> text_start_;
    std::optional<u64> text_end_;
};

} // namespace opsift
