// Where a program's output goes. It never replaces a file that the run reads, a perf.data or an ELF file.
#pragma once

#include "libpp/driver/tool_run.h"
#include "libpp/write/folders.h"
#include "libutil++/files/output.h"

#include <memory>

namespace opsift {

// Throws if `path` is one of the files that are `read`, a perf.data or an ELF file.
void check_replaceable(const std::string& path, file_set& read);

// These three are for when `steps` has read all that it needs.

// The file of --output-file, or standard output.
std::unique_ptr<output> open_destination(const arguments& given, tool_run& steps);

std::unique_ptr<output> open_destination(const arguments& given, tool_run& steps, const std::string& path);

// A binary or a perf.data may be there already if the folder has the same one.
void commit_folder(const arguments& given, tool_run& steps, staged_folder& staged);

} // namespace opsift
