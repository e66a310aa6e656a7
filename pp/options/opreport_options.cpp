#include "pp/options/mistakes.h"
#include "pp/options/settings.h"

namespace opsift {
namespace {

word_list format_names(bool also_of_comparisons) {
    word_list names;
    for (const output_format& format : output_formats())
        if (format.chosen_by == format_choice::format &&
            (format.write || format.write_code || also_of_comparisons))
            names.emplace_back(format.name);
    return names;
}

std::string format_help() {
    word_list names = format_names(true);
    names.front() += " (default)";
    return join(std::span(names).first(names.size() - 1), ", ") + " or " + names.back();
}

const output_format* parse_format(const std::string& name) {
    if (const output_format* found = find_format(format_choice::format, name))
        return found;
    fail("unknown format: {}\nThe choices are: {}.", name, join(format_names(false), ", "));
}

const output_format* parse_tree(const std::string& direction) {
    if (const output_format* found = find_format(format_choice::tree, direction))
        return found;
    fail("--tree={}: give callees or callers", direction);
}

std::optional<exact_share> parse_cover(const std::string& text) {
    if (std::optional<exact_share> share = exact_share::parse(text))
        return share;
    fail("--cover-set={}: give a percentage above 0 and up to 100, such as 90 or 99.5", text);
}

double parse_limit(const std::string& text) {
    if (const auto percent = parse_decimal(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0))))
        return *percent;
    fail("--fail-above={}: give a percentage of the baseline's total, such as 2.5", text);
}

u64 parse_window(const std::string& text) {
    const std::optional<u64> length = nanoseconds_of(text, 0);
    if (text != "auto" && length.value_or(0) == 0)
        fail("--timeline={}: give the length of a window in seconds, such as 0.5", text);
    return length.value_or(0);
}

std::vector<order_key> parse_order(const std::string& text) {
    using enum order_key;
    std::vector<order_key> keys;
    for (const std::string& word : split_list(text))
        keys.push_back(choose<order_key>(word,
                                         {{"sample", sample},
                                          {"image", image},
                                          {"app-name", app},
                                          {"symbol", symbol},
                                          {"debug", debug},
                                          {"vma", vma}},
                                         "unknown sort option: ", sort_keys_of_perf(text)));
    return keys;
}

std::vector<group_key> parse_keys(const std::string& text) {
    std::vector<group_key> keys;
    for (const std::string_view word : split(text, ',')) {
        const auto* const found = std::ranges::find(group_key_names, word);
        if (found == group_key_names.end())
            fail("--by={}: {}\nThe keys are: {}.", text,
                 word.empty() ? "a key is missing" : std::string(word) + " is no key",
                 join(word_list(group_key_names.begin(), group_key_names.end()), ", "));
        if (const auto key = static_cast<group_key>(found - group_key_names.begin());
            std::ranges::count(keys, key) == 0)
            keys.push_back(key);
    }
    return keys;
}

option pattern_option(valued<word_list>& field, const char* help) {
    return {field, 0, "REGEX", help, [&field](const word_list& texts) {
                if (std::ranges::count(texts, "") != 0)
                    fail("--{} needs a regular expression", field.name);
                return texts;
            }};
}

word_list parse_ratios(const word_list& texts) {
    word_list ratios;
    for (const std::string& text : texts)
        if (std::ranges::count(ratios, text) == 0)
            ratios.push_back(text);
    return ratios;
}

bool is_column(const request& given, std::string_view key) {
    if (is_among(key, {"event", "count", "unitmask", "tgid", "tid", "cpu", "input", "app", "image", "symbol",
                       "vma", "file", "line", "samples", "period", "build_id", "inclusive_samples",
                       "inclusive_period", "comm"}))
        return true;
    for (const std::string& name : given.ratio.texts)
        if (key.starts_with(name) && is_among(key.substr(name.size()), {"", "_low", "_high"}))
            return true;
    if (given.function)
        return is_among(key, {"function", "relation", "via", "text"});
    if (given.timeline && is_among(key, {"from", "to"}))
        return true;
    if (given.threads)
        return is_among(key, {"running_ns", "runnable_ns", "blocked_ns", "unknown_ns", "waits", "threads"});
    if (given.baseline)
        return is_among(key, {"baseline", "candidate", "change", "low", "high", "verdict", "unit",
                              "fails_gate", "baseline_runs", "candidate_runs"});
    return given.sides.size() > 1 && is_among(key, {"baseline_samples", "baseline_period"});
}

named_values parse_labels(const request& given, const word_list& texts) {
    named_values labels;
    for (const std::string& text : texts) {
        const size_t equals = text.find('=');
        if (equals == 0 || equals == std::string::npos)
            fail("--label {}: write it as KEY=VALUE", text);
        const std::string key = text.substr(0, equals);
        if (is_column(given, key))
            fail("--label {}: {} is the name of a column already", text, key);
        std::erase_if(labels, [&](const auto& label) { return label.first == key; });
        labels.emplace_back(key, text.substr(equals + 1));
    }
    return labels;
}

option_group report_kinds(request& r) {
    return {"Reports:",
            {{r.overview, 0, "one screen: what is hot, how far to trust it, and what to run next"},
             {r.symbols, 'l', "list symbols, not images"},
             {r.details, 'd', "list each symbol's addresses too"},
             {r.by, 0, "KEYS", "rows by comm, tid, tgid, cpu, input, app, image, symbol, file or line",
              parse_keys},
             {r.include_file, 0, "GLOBS",
              "with --by, only lines of such files; they get the samples of the rest", split_list},
             {r.exclude_file, 0, "GLOBS", "all but those, such as /usr", split_list}}};
}

option_group call_reports(request& r) {
    return {"Calls:",
            {{r.inclusive, 0, "add the samples on whose stack a symbol is, and sort by them"},
             {r.tree, 0, "callees|callers",
              "draw the call tree from the roots down (--tree) or the samples up", parse_tree, "callees"},
             {r.callgraph, 'c', "list each symbol's callers and callees"},
             pattern_option(r.function, "show such a function's callers, callees and hot lines")}};
}

option_group time_reports(request& r) {
    return {"Time (see also event:off-cpu, wall, latency and critical-path):",
            {{r.threads, 0, "list how long each thread ran, was runnable and was blocked"},
             {r.timeline, 0, "SECONDS", "list the top symbols of each window of time (--timeline: about 20)",
              parse_window, "auto"}}};
}

option_group analyses(request& r) {
    return {"Analyses:",
            {{r.ratio, 0, "A/B", "add event A's period over event B's, with its 95% interval", parse_ratios},
             {r.cover_set, 0, "PCT", "list the fewest symbols that make up PCT of each event", parse_cover},
             {r.breakdown, 0, nullptr, "divide each event among application, libraries, kernel and JIT code",
              [](const std::string&) { return find_format(format_choice::breakdown, ""); }},
             {r.data_addresses, 0, "report on the data that was touched, not the code"}}};
}

option_group stack_options(request& r) {
    return {"Stacks:",
            {{r.inlined, 0, "make each inlined call a frame of its own"},
             pattern_option(r.focus, "keep only the samples that have such a frame"),
             pattern_option(r.ignore, "drop the samples that have such a frame"),
             pattern_option(r.hide, "remove such frames, and keep their samples"),
             pattern_option(r.show, "remove all other frames, and keep their samples"),
             {r.collapse_recursion, 0, "make a run of one function one frame"}}};
}

option_group baseline_options(request& r) {
    return {"Comparison:",
            {{r.baseline, 0, "PATH", "one run to compare the inputs with; each input is then one run too"},
             {r.fail_above, 0, "PCT",
              "exit with 3 if anything is clearly slower by over PCT of the baseline's total", parse_limit}}};
}

option_group output_options(request& r) {
    static const std::string formats = format_help();
    return {"Output:",
            {{r.format, 0, "NAME", formats.c_str(), parse_format},
             {r.xml, 'X', nullptr, "the same as --format=xml",
              [](const std::string&) { return parse_format("xml"); }},
             {r.output_file, 'o', "FILE", "write there, not to standard output"},
             {r.label, 0, "KEY=VALUE", "add a column or a tag to csv, json, pprof, callgrind or html",
              [&r](const word_list& texts) { return parse_labels(r, texts); }},
             {r.source_dirs, 0, "DIRS", "take source text from beneath these too", split_list},
             {r.no_source, 0, "put no source text into html, --function or --by=line"}}};
}

option_group column_options(request& r) {
    return {"Columns and order:",
            {{r.debug_info, 'g', "add source files and lines"},
             {r.show_address, 'w', "add addresses"},
             {r.accumulated, 'a', "add running sums"},
             {r.global_percent, '%', "make indented shares those of the total"},
             {r.long_filenames, 'f', "show full paths"},
             {r.no_header, 'n', "leave out the header and the headings"},
             {r.sort, 's', "KEYS", "by sample, image, app-name, symbol, debug or vma", parse_order},
             {r.reverse_sort, 'r', "reverse the order"}}};
}

} // namespace

bool parse_opreport(const invocation& started, request& given) {
    const option_table settings = {report_kinds(given),      call_reports(given),   time_reports(given),
                                   analyses(given),          input_options(given),  sample_options(given),
                                   selection_options(given), stack_options(given),  baseline_options(given),
                                   output_options(given),    column_options(given), terminal_options(given)};
    option_table table = settings;
    table.push_back(preset_options(given));
    return parse_request(started, table, given, [&] { apply_presets(started, settings, given); });
}

} // namespace opsift
