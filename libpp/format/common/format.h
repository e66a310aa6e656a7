// The output formats. Each gets a finished report and prints it.
#pragma once

#include "libpp/counts/code_profile.h"
#include "libpp/format/common/screen.h"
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

struct comparison;
struct difference;
struct function_view;
struct overview;
struct thread_list;

using named_values = std::vector<std::pair<std::string, std::string>>;

struct format_options {
    std::vector<std::string> header; // lines that describe the recording and the classes
    bool show_header = true;
    bool show_addresses = false;
    bool accumulated = false;
    bool global_percent = false;
    bool long_filenames = false;
    bool is_brief = false;        // lists are cut to what fits one screen
    bool separates_comms = false; // --separate=comm, even if no input records them
    bool is_gzipped = false;      // the output's name ends in .gz
    double threshold = 0;         // in percent, for formats that prune stacks
    named_values labels;          // --label
    named_values settings;        // the options that XML echoes
    std::string command_line;
    std::vector<std::string> warnings; // given so far, for formats that travel without standard error
    named_values doubts;               // for a page: what the overview would doubt, and what would help
    axes separated;                    // for a page, whose classes may also keep threads apart unasked
    workers pool;
    screen display;
    source_reader read_source; // empty if no source text is wanted
};

// The options that only some formats can honour.
enum class option_kind : u32 {
    none = 0,
    rows = 1U << 0,    // those that choose the rows of a table, their parts and their order
    columns = 1U << 1, // --accumulated, --global-percent and --long-filenames
    header = 1U << 2,  // --no-header and --show-address
    threshold = 1U << 3,
    labels = 1U << 4,
    sources = 1U << 5, // --source-dirs and --no-source
    separation = 1U << 6,
    merges = 1U << 7,
    inclusive_costs = 1U << 8, // these two go with `rows`, unless they are refused
    arcs = 1U << 9,
};

constexpr option_kind operator|(option_kind left, option_kind right) {
    return static_cast<option_kind>(static_cast<u32>(left) | static_cast<u32>(right));
}

// The option whose value is a format's name.
enum class format_choice { format, tree, breakdown };

struct output_format {
    format_choice chosen_by = format_choice::format;
    std::string_view name;
    part_set parts;                          // beyond what the options ask for
    option_kind heeded = option_kind::none;  // the others draw a warning,
    option_kind refused = option_kind::none; // or an error
    // Each is null if it cannot.
    void (*write)(const report&, const format_options&, output&) = nullptr;
    void (*write_difference)(const difference&, const format_options&, output&) = nullptr;
    void (*write_comparison)(const comparison&, const format_options&, output&) = nullptr;
    void (*write_functions)(const report&, std::span<const function_view>, const format_options&,
                            output&) = nullptr;
    void (*write_overview)(const overview&, const format_options&, output&) = nullptr;
    void (*write_threads)(const thread_list&, const format_options&, output&) = nullptr;
    void (*write_code)(const code_profile&, output&) = nullptr;
    code_part code = code_part::none; // what write_code needs
    bool is_for_gcc = false;
    bool has_one_axis = false;       // classes may differ along one axis only
    bool needs_whole_stacks = false; // so it refuses inputs that have only edges
    bool keeps_inlined = false;      // frames that the input marks as inlined stay, even as the innermost
    bool is_nested = false;          // a tree of threads, apps and images, in which each must be one stretch
    bool has_tracks = false; // each thread's samples and waits, with their times and their inlined frames
    bool is_page = false; // it has all samples, in windows of time if there are times, and the reader chooses
    bool shows_code = false;      // with --details
    bool lacks_fractions = false; // it has only whole numbers, and no place for a unit

    bool heeds(option_kind kind) const { return (heeded | kind) == heeded; }
    bool refuses(option_kind kind) const { return (refused | kind) == refused; }
};

std::span<const output_format> output_formats();

inline const output_format& default_format() {
    return output_formats().front();
}

// Null if there is none.
const output_format* find_format(format_choice chosen_by, std::string_view name);

} // namespace opsift
