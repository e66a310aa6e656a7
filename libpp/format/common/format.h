// The output formats. Each gets a finished report and prints it.
#pragma once

#include "libpp/format/common/source_text.h"
#include "libpp/report/parts.h"
#include "libpp/report/report.h"
#include "libutil++/files/output.h"

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace opsift {

struct difference;

using named_values = std::vector<std::pair<std::string, std::string>>;

struct format_options {
    std::vector<std::string> header; // lines that describe the recording and the classes
    bool show_header = true;
    bool show_addresses = false;
    bool accumulated = false;
    bool global_percent = false;
    bool long_filenames = false;
    bool separates_comms = false; // --separate=comm, even if no input records them
    double threshold = 0;         // in percent, for formats that prune stacks
    named_values labels;          // --label
    named_values settings;        // the options that XML echoes
    std::string command_line;
    std::vector<std::string> warnings; // given so far, for formats that travel without standard error
    workers pool;
    source_reader read_source; // empty if no source text is wanted
};

struct output_format {
    std::string_view name;
    part_set parts;            // beyond what the options ask for
    bool has_one_axis = false; // classes may differ along one axis only
    void (*write)(const report&, const format_options&, output&) = nullptr;
    void (*write_difference)(const difference&, const format_options&, output&) = nullptr; // if it can
    bool needs_whole_stacks = false; // so it refuses inputs that have only edges
    bool keeps_inlined = false;      // frames that the input marks as inlined stay, even as the innermost
    bool is_nested = false;          // a tree of threads, apps and images, in which each must be one stretch
};

std::span<const output_format> output_formats();

} // namespace opsift
