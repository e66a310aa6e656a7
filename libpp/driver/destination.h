// Where a program's output goes. It never replaces a file that the run reads, a perf.data or an ELF file.
#pragma once

#include "libpp/driver/tool_run.h"
#include "libpp/write/folders.h"
#include "libutil++/files/output.h"

#include <memory>

namespace opsift {

// Throws if `path` is one of the files that are `read`, a perf.data or an ELF file.
void check_replaceable(const std::string& path, file_set& read);

// These are for when `steps` has read all that it needs.

std::unique_ptr<output> open_file(tool_run& steps, const std::string& path);

// Lets `write` fill the file of --output-file, or else the run's own output.
void write_report(tool_run& steps, const std::function<void(output&)>& write);

// A binary or a perf.data may be there already if the folder has the same one.
void commit_folder(tool_run& steps, staged_folder& staged);

} // namespace opsift
