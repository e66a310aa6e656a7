// OProfile's XML report, as doc/opreport.xsd describes it.
#pragma once

#include "libpp/format/common/format.h"

namespace opsift {

// The report must be nested.
void write_xml(const report& built, const format_options& options, output& out);

} // namespace opsift
