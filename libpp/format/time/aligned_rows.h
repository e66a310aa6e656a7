// Small tables of figures, each row of which ends in free text.
#pragma once

#include "libutil++/text_buffer.h"

#include <functional>
#include <string>
#include <vector>

namespace opsift {

// All cells but each row's last go to the right of their columns. `write_last` gets the number of a row.
inline void write_aligned(text_buffer& text, const std::vector<std::vector<std::string>>& rows,
                          const std::function<void(size_t)>& write_last) {
    std::vector<size_t> widths(rows.empty() ? 0 : rows.front().size() - 1);
    for (const std::vector<std::string>& cells : rows)
        for (size_t column = 0; column < widths.size(); ++column)
            widths[column] = std::max(widths[column], cells[column].size());
    for (size_t at = 0; at < rows.size(); ++at) {
        for (size_t column = 0; column < widths.size(); ++column) {
            text.fill(widths[column] - rows[at][column].size());
            text << rows[at][column] << "  ";
        }
        write_last(at);
        while (text.view().ends_with(' '))
            text.truncate(text.size() - 1);
        text << '\n';
    }
}

} // namespace opsift
