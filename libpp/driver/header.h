// The lines above a report.
#pragma once

#include "libpp/driver/request.h"

namespace opsift {

// The recording, and what each class counts. With `has_one_axis`, throws if the classes differ in two ways.
std::vector<std::string> header_lines(const request& given, const report& built, bool has_one_axis);

// In a diff: what is different about the second profile. A session's header stays as OProfile's.
void add_second_profile(const request& given, const report& second, std::vector<std::string>& header);

} // namespace opsift
