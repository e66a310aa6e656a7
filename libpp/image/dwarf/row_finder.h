// Finds the row of a line table that covers an address, fastest when addresses rise.
#pragma once

#include "libpp/image/dwarf/line_program.h"

namespace opsift {

// Borrows its argument.
class row_finder {
public:
    explicit row_finder(const decoded_lines& lines) : rows_(lines.rows), sequences_(lines.sequences) {}

    const line_row* find(u64 address) {
        if (!sequence_ || address < sequence_->begin || address >= sequence_->end) {
            sequence_ = range_at(sequences_, address);
            if (!sequence_)
                return nullptr;
            row_ = rows_.data() + sequence_->first_row;
        }
        const line_row* end = rows_.data() + sequence_->end_row;
        if (row_->address <= address)
            for (int tries = 0; tries < 4; ++tries, ++row_)
                if (row_ + 1 == end || row_[1].address > address)
                    return row_;
        row_ = std::ranges::upper_bound(rows_.data() + sequence_->first_row, end, address, {},
                                        &line_row::address) -
               1;
        return row_;
    }

    // A row of line 0 is code that the compiler made up. OProfile looks a few bytes on for a real line.
    const line_row* find_line_after(u64 address) {
        constexpr u64 look_ahead = 15;
        for (u64 step = 1; step <= look_ahead; ++step)
            if (const line_row* next = find(address + step); next && next->line != 0)
                return next;
        return nullptr;
    }

private:
    const std::vector<line_row>& rows_;
    const std::vector<line_sequence>& sequences_;
    const line_sequence* sequence_ = nullptr;
    const line_row* row_ = nullptr;
};

} // namespace opsift
