// --function as one flat table: a record for each function, and after it for each caller, callee and line.
#pragma once

#include "libpp/format/common/format.h"
#include "libpp/format/table/flat_rows.h"

namespace opsift {

// The columns that only these records have are labels, whose values change from one to the next.
class function_records {
public:
    explicit function_records(format_options options);

    // With the labels of the record that is being written.
    const format_options& options() const { return options_; }

    void write(const report& built, std::span<const function_view> views, output& out,
               const std::function<void(text_buffer&, const record&)>& write_record);

private:
    format_options options_;
};

} // namespace opsift
