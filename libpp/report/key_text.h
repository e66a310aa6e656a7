// The values of the rows of --by, as text.
#pragma once

#include "libpp/report/report.h"

namespace opsift {

// The whole name or path, and for `line` that of the file. Empty if it is not known, and for an id.
inline std::string_view key_text(const report& built, const row& entry, group_key key) {
    const group_values& values = built.keys_of(entry);
    switch (key) {
    case group_key::comm:
        return values.comm == no<string_id> ? "" : built.source->strings[values.comm];
    case group_key::input:
        return built.source->inputs[values.input].name;
    case group_key::app:
        return built.image_of(entry.app).name;
    case group_key::image:
        return built.image_of(entry.image).name;
    case group_key::symbol:
        return built.symbols[entry.symbol].name;
    case group_key::file:
    case group_key::line:
        return values.line.file_name();
    default:
        return {};
    }
}

} // namespace opsift
