// The screen that a text report is for. The default one is a pipe or a file: it cuts and paints nothing, so a
// format need not ask which it has. Any thread may call it.
#pragma once

#include "libutil++/text_buffer.h"

#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace opsift {

enum class tone { plain, strong, bad, good, doubtful };

struct screen {
    size_t columns = 0; // 0 if lines may have any length
    bool has_colour = false;
    // The compact form of a symbol's printed name. Without it, symbols are left whole, as -D asks.
    std::function<std::string(std::string_view)> compact = {};

    // Whether each row is to be one line.
    bool fits_rows() const { return columns != 0 && compact; }

    // The columns that are left after the last line of `text`, but for `spare` ones. Never fewer than a name
    // needs to be read.
    size_t room_after(std::string_view text, size_t spare = 0) const;

    // Narrows the widest columns of names until they fit beside `used` columns of figures and gaps. The name
    // that ends the row, and would like `last` columns, counts double.
    void narrow(std::span<size_t* const> widths, size_t used, size_t last) const;

    // These blot out control characters, and make the text fit `room` columns. A symbol that is too long is
    // first made compact. Then either is cut in the middle.
    std::string fit_symbol(std::string_view name, size_t room) const;
    std::string fit(std::string_view text, size_t room) const;

    // Appends a symbol that ends its line, but for `spare` columns.
    void write_symbol(text_buffer& text, std::string_view name, size_t spare = 0) const;

    // Prose, broken at blanks into lines that fit.
    std::string wrap(std::string_view text) const;

    // Colours take bytes but no columns, so pad a cell first.
    std::string paint(std::string_view text, tone shade) const;
    std::string paint_share(std::string_view text, double percent) const;
};

} // namespace opsift
