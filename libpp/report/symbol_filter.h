// --include-symbols and --exclude-symbols. They take a symbol in any of its spellings.
#pragma once

#include "libpp/report/query.h"

#include <functional>
#include <map>

namespace opsift {

// The caller numbers the symbols, below `count`. Names that the options list are taken as respell(name).
class symbol_filter {
public:
    template <class Respell = std::identity>
    symbol_filter(const query& asked, size_t count, Respell respell = {})
        : wanted_(asked.included_symbols.empty() ? 0 : included), marks_(count) {
        for (const std::string& name : asked.included_symbols)
            listed_[respell(name)] |= included;
        for (const std::string& name : asked.excluded_symbols)
            listed_[respell(name)] |= excluded;
    }

    // If so, every symbol passes, and none need be spelt.
    bool is_idle() const { return listed_.empty(); }

    void add_spelling(u32 symbol, std::string_view name) {
        if (const auto found = listed_.find(name); found != listed_.end())
            marks_[symbol] |= found->second;
    }

    bool passes(u32 symbol) const { return marks_[symbol] == wanted_; }

private:
    static constexpr u8 included = 1;
    static constexpr u8 excluded = 2;

    u8 wanted_;
    std::vector<u8> marks_;
    std::map<std::string, u8, std::less<>> listed_;
};

} // namespace opsift
