// The options that the programs share, and what they mean. An option that a program lacks is never given.
#pragma once

#include "libpp/arrange/arrange_profiles.h"
#include "libpp/image/find/image_search.h"
#include "libpp/read/common/request.h"
#include "libpp/report/query.h"
#include "pp/options/options.h"

namespace opsift {

// --input, --session-dir, --root, --image-path, --jobs and --verbose.
option_group input_options();

// What to take from the inputs: --separate, --time, --events-from, --weight and --find-functions.
option_group sample_options();

// -m, -x, -i, -e, -t and -D.
option_group selection_options();

// For a program that takes only some of a group.
std::vector<option> pick_options(const option_group& group, std::initializer_list<std::string_view> names);

// Each throws for a value that is not valid.
workers workers_of(const arguments& given);
image_search image_search_of(const arguments& given);
axes separated_axes(const arguments& given);
std::optional<time_window> time_window_of(const arguments& given);
arrange_options arrange_options_of(const arguments& given);
query query_of(const arguments& given, part_set parts);
stack_filters stack_filters_of(const arguments& given);

} // namespace opsift
