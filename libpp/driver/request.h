// What a program is asked to do: its command line, config files and environment, parsed once.
#pragma once

#include "libpp/format/common/format.h"
#include "libpp/read/common/request.h"
#include "libpp/report/query.h"
#include "libpp/spec/profile_spec.h"

namespace opsift {

// One option. If a program lacks it, it is never given.
struct setting {
    const char* name;
    word_list texts = {};    // as given, for reports that echo them; a flag has one that is empty
    bool is_default = false; // neither typed nor of a preset, so it gives way where it does not suit

    explicit operator bool() const { return !texts.empty(); }
    void drop() { texts.clear(); }
};

struct flag : setting {
    explicit flag(const char* long_name) : setting{long_name} {}
    operator bool() const { return !texts.empty(); }
};

template <class T>
struct valued : setting {
    explicit valued(const char* long_name) : setting{long_name} {}
    T value_or(const T& otherwise) const { return *this ? parsed : otherwise; }
    T value() const { return value_or({}); }

    T parsed{};
};

// The words of --merge.
struct merging {
    bool cpu = false, tid = false, tgid = false, unit_mask = false, lib = false, all = false;
};

enum class colouring { automatic, always, never };

struct request {
    std::string invoked;          // the program's path
    word_list typed;              // everything after it
    word_list words;              // those that are no options
    std::vector<word_list> sides; // the same as profile specifications: two for `{ } { }`, else one
    word_list config_files;       // those that were read
    std::string likely_mistakes;  // lines to add to an error

    // From the environment.
    std::string home, debuginfod_urls, objdump;
    std::optional<std::string> events_dir;
    std::string pager; // a command for the shell; empty if there is to be none
    std::string no_color, terminal_type;

    // The terminal.
    valued<colouring> color{"color"};
    flag no_pager{"no-pager"};

    // Inputs and binaries.
    valued<word_list> input{"input"}, image_path{"image-path"};
    valued<std::string> session_dir{"session-dir"}, root{"root"}, events_from{"events-from"};
    flag skip_damaged{"skip-damaged"}, trust_binaries{"trust-binaries"}, find_functions{"find-functions"};
    valued<workers> jobs{"jobs"};
    valued<bool> verbose{"verbose"};

    // Which samples, and how they are added up.
    valued<axes> separate{"separate"};
    valued<merging> merge{"merge"};
    valued<std::optional<time_window>> time{"time"};
    valued<weighting> weight{"weight"};
    valued<double> threshold{"threshold"};
    valued<demangling> demangle{"demangle"};
    valued<word_list> include_symbols{"include-symbols"}, exclude_symbols{"exclude-symbols"};
    valued<word_list> focus{"focus"}, ignore{"ignore"}, hide{"hide"}, show{"show"};
    flag collapse_recursion{"collapse-recursion"};
    flag exclude_dependent{"exclude-dependent"}, inlined{"inline"}, data_addresses{"data-addresses"};

    // opreport.
    flag overview{"overview"};
    flag symbols{"symbols"}, details{"details"}, callgraph{"callgraph"}, inclusive{"inclusive"};
    valued<std::optional<exact_share>> cover_set{"cover-set"};
    valued<std::vector<group_key>> by{"by"};
    valued<word_list> baseline{"baseline"}, ratio{"ratio"}, function{"function"};
    flag threads{"threads"};
    valued<u64> timeline{"timeline"}; // the length of its windows, or 0 for a round one
    valued<std::optional<double>> fail_above{"fail-above"};
    valued<const output_format*> format{"format"}, xml{"xml"}, tree{"tree"}, breakdown{"breakdown"};
    valued<std::string> output_file{"output-file"};
    flag debug_info{"debug-info"}, show_address{"show-address"}, accumulated{"accumulated"};
    flag global_percent{"global-percent"}, long_filenames{"long-filenames"}, no_header{"no-header"};
    flag reverse_sort{"reverse-sort"}, no_source{"no-source"};
    valued<std::vector<order_key>> sort{"sort"};
    valued<named_values> label{"label"};
    valued<word_list> source_dirs{"source-dirs"};
    valued<std::string> preset{"preset"};
    valued<word_list> config{"config"};
    flag no_config{"no-config"};

    // opannotate.
    flag source{"source"}, assembly{"assembly"}, charge_caller{"charge-caller"};
    valued<std::optional<u32>> context{"context"};
    valued<std::string> output_dir{"output-dir"};
    valued<word_list> search_dirs{"search-dirs"}, base_dirs{"base-dirs"}, objdump_params{"objdump-params"};
    valued<word_list> include_file{"include-file"}, exclude_file{"exclude-file"};

    // oparchive, opgprof and opimport.
    valued<std::string> output_directory{"output-directory"}, output_filename{"output-filename"};
    valued<std::string> new_session{"session-dir"}, abi{"abi"}, converted{"output"};
    flag list_files{"list-files"}, force{"force"};
};

} // namespace opsift
