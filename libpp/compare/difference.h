// `{ A } { B }`: how each symbol's share changed between two reports whose classes pair up in order.
#pragma once

#include "libpp/report/order.h"

namespace opsift {

// Either may be null.
struct row_pair {
    const row* before = nullptr;
    const row* after = nullptr;
};

struct share_change {
    enum class kind { changed, appeared, vanished } is = kind::changed;
    double percent = 0; // of the share before
};

// Borrows both reports.
struct difference {
    const report* before = nullptr;
    const report* after = nullptr;
    std::vector<row_pair> rows; // those to print, in order

    // The side whose counts, address and line are shown.
    row_ref shown_side(const row_pair& pair) const {
        return pair.after ? row_ref{after, pair.after} : row_ref{before, pair.before};
    }

    share_change change_of(const row_pair& pair, class_id of) const;
};

// The reports must have been built without a threshold; that of `options` applies to the changes.
difference compare_shares(const report& before, const report& after, const query& options);

} // namespace opsift
