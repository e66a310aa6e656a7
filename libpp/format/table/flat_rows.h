// A report as one flat table, for CSV and JSON: a record for each class of each row, or of each address.
#pragma once

#include "libpp/report/ratio.h"

#include <array>
#include <functional>

namespace opsift {

struct difference;

// The two sides of a difference are read apart, so each has a unit of its own.
struct baseline_cost {
    cost value;
    u8 decimals = 0;
};

struct record {
    const row* owner = nullptr;
    class_id of{};
    const symbol* named = nullptr; // null in a summary
    std::optional<u64> address;
    source_line line;
    cost value;
    cost inclusive;
    std::optional<baseline_cost> baseline; // in a diff, the cost in the first profile
    bool has_line_number = true;           // not with --by=file
    stretch<class_cost> all_classes;       // what its ratios are of
};

// The three columns of a ratio: what their names end in, and their values.
inline constexpr std::array<std::string_view, 3> ratio_endings = {"", "_low", "_high"};
std::array<std::optional<double>, 3> ratio_values(const report& built, const ratio& which, class_id of,
                                                  stretch<class_cost> costs);

// The thread, CPU and input of a class.
group_values task_of(const profile_class& column);

// That of its row with --by, and else that of its class.
group_values task_of(const report& built, const record& entry);

// Nothing unless the report is a timeline.
std::optional<time_window> window_of(const report& built, const record& entry);

// An image without a name or a build id stands for one that is no key of --by.
const image& image_or_none(const report& built, image_id id);

// The records of one row, in order. With details, a symbol's calls are a record without an address, so that
// each column of costs adds up to the symbol's.
void for_each_record(const report& built, const row& owner, const std::function<void(const record&)>& visit);

// The records of a diff have the costs of the second profile. Each comes with the report that it points into.
void for_each_record(const difference& changes,
                     const std::function<void(const report&, const record&)>& visit);

} // namespace opsift
