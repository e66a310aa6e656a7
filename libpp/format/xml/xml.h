// OProfile's XML report, as doc/opreport.xsd describes it.
#pragma once

#include "libpp/format/common/format.h"
#include "libpp/format/xml/xml_writer.h"

namespace opsift {

// The report must be nested.
void write_xml(const report& built, const format_options& options, output& out);

// The nanoseconds that a count stands for: a microsecond, or more where counts would overflow a reader's int.
// 0 if counts are samples.
u64 time_of_count(const report& built, const measure& summed);

// The start of it: the recording, the options, the events and the classes.
// Leaves `profile` open. Returns for each of the report's classes the name of its `class` element; all are
// empty if the document has none. Threads are not part of a `class`, so names repeat.
id_vector<class_id, std::string> write_xml_setup(const report& built, const format_options& options,
                                                 xml_writer& xml);

} // namespace opsift
