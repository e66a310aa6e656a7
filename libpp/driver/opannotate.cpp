#include "libpp/annotate/assembly_listing.h"
#include "libpp/annotate/source_listing.h"
#include "libpp/annotate/source_search.h"
#include "libpp/arrange/class_axis.h"
#include "libpp/driver/advice.h"
#include "libpp/driver/destination.h"
#include "libpp/driver/header.h"
#include "libpp/driver/tool_run.h"
#include "libpp/write/folders.h"
#include "libutil++/error.h"
#include "libutil++/strings.h"
#include "pp/terminal/program.h"

#include <algorithm>
#include <cstdlib>

namespace opsift {
namespace {

constexpr option listing_kinds[] = {
    {"source", 's', nullptr, "annotate the source files; with -a, mix their lines into the assembly"},
    {"assembly", 'a', nullptr, "annotate the output of objdump, or of $OBJDUMP"},
    {"context", 0, "N", "show only the sampled lines, and N lines around them"},
    {"charge-caller", 0, nullptr, "count inlined code for the line that called it"},
    {"objdump-params", 0, "ARGS", "more arguments for objdump"},
};

constexpr option source_options[] = {
    {"output-dir", 'o', "DIR", "write one file a source file below DIR"},
    {"search-dirs", 'd', "DIRS", "look for source files below these"},
    {"base-dirs", 'b', "DIRS", "take these off the front of their paths first"},
    {"include-file", 0, "GLOBS", "only files with such a folder or name in their path"},
    {"exclude-file", 0, "GLOBS", "all but those"},
};

void check_options(const arguments& given) {
    const bool is_assembly = given.has("assembly");
    if (!is_assembly && !given.has("source"))
        fail("you must specify at least --source or --assembly");
    if (!is_assembly && given.has("objdump-params"))
        fail("--objdump-params is meaningless without --assembly");
    if (given.has("base-dirs") && !given.has("search-dirs"))
        fail("--base-dirs is useless unless you specify an alternative source location with --search-dirs");
    for (const char* name : {"output-dir", "charge-caller"})
        if (is_assembly && given.has(name))
            fail("--{} is meaningless with --assembly", name);
    if (is_assembly && (given.has("include-file") || given.has("exclude-file")))
        fail("--exclude[include]-file options not supported with --assembly\nPlease see the opannotate man "
             "page.");
    if (given.has("context") && !parse_number<u32>(given.value("context")))
        fail("--context={}: give a number of lines", given.value("context"));
    for (const std::string& word : given.list("merge"))
        if (word.starts_with("lib"))
            fail("unknown merge option: {}\nAn image's samples are always merged over programs.", word);
    if (given.has("output-dir") && real_path(given.value("output-dir") + "/") == "/")
        fail("Output path of / would over-write the source files");
}

listing_options listing_options_of(const arguments& given, std::string_view invoked, const report& built,
                                   workers pool) {
    listing_options options{.command_line = fmt::format("{} {} ", invoked, join(given.typed, " ")),
                            .header = header_lines(built, true),
                            .context = parse_number<u32>(given.value("context")),
                            .pool = pool};
    const class_axis axis = find_axis(*built.source, built.classes);
    for (const profile_class& column : built.classes)
        options.column_titles.push_back(axis == class_axis::event ? column.event
                                                                  : short_name(*built.source, column, axis));
    return options;
}

objdump_options objdump_options_of(const arguments& given) {
    objdump_options objdump{.mixes_source = given.has("source")};
    if (const char* chosen = std::getenv("OBJDUMP"); chosen != nullptr && *chosen != '\0')
        objdump.program = chosen;
    for (std::string item : given.list("objdump-params")) {
        std::ranges::replace(item, '\t', ' ');
        for (const std::string_view word : split(item, ' '))
            if (!word.empty())
                objdump.parameters.emplace_back(word);
    }
    return objdump;
}

// Returns false if a file's path would have led out of the folder. The others are still written.
bool write_folder(const arguments& given, const report& built, std::vector<source_file> files,
                  const listing_options& options, double threshold, tool_run& steps) {
    const std::string folder = given.value("output-dir");
    staged_folder staged(folder);
    for (source_file& file : files) {
        for (const std::string& path : {file.path, std::string(file.name)})
            if (is_regular_file(path))
                staged.inputs().add(path);
        if (!is_regular_file(file.path))
            file.path = on_one_line(tidy_path(file.path));
    }
    const size_t refused = std::erase_if(files, [&](const source_file& file) {
        if (!stays_below(file.path))
            steps.messages().warn(outside_message(folder, file.path));
        return !stays_below(file.path);
    });
    merge_same_paths(built, files);
    write_sources_apart(
        built, files, options, threshold,
        [&](const source_file& file, std::string_view text) {
            write_below(staged.path(), file.path, text, is_regular_file(file.path) ? file.path : "");
        },
        steps.messages());
    commit_folder(given, steps, staged);
    return refused == 0;
}

bool annotate_source(const arguments& given, const report& built, const listing_options& options,
                     double threshold, tool_run& steps, output& out) {
    std::vector<source_file> files = group_by_source(built, given.has("charge-caller"), steps.pool());
    steps.log(fmt::format("found samples in {} source files", files.size()));
    if (files.empty() && !has_line_information(built))
        steps.messages().warn(
            "opannotate (warning): no debug information available for any binary selected, and "
            "--assembly not requested.");

    std::erase_if(files, [&](const source_file& file) { return file.best_share < threshold / 100; });
    const source_search search(steps.images(), {given.list("search-dirs"), given.list("base-dirs")});
    parallel_for(steps.pool(), files.size(), [&](size_t at) {
        source_file& file = files[at];
        file.path = search.find(file.name).value_or(std::string(file.name));
        file.mentions = steps.images().source_files().mentions_of(file.name);
    });
    const file_filter filter{given.list("include-file"), given.list("exclude-file")};
    std::erase_if(files, [&](const source_file& file) { return !filter.accepts(file.path); });

    if (given.has("output-dir"))
        return write_folder(given, built, std::move(files), options, threshold, steps);
    write_sources(built, files, options, threshold, out, steps.messages());
    return true;
}

int annotate(std::string_view invoked, const arguments& given, diagnostics& messages) {
    check_options(given);
    const bool is_assembly = given.has("assembly");
    if (is_assembly && given.has("search-dirs"))
        messages.warn(
            "warning: --search-dirs and --base-dirs have no effect with --assembly, where objdump finds the "
            "sources: give it --objdump-params=--prefix=DIR");
    query options = query_of(given, part_set{report_part::details}.add(report_part::lines, !is_assembly));
    // In source, the threshold is for files.
    const double threshold = is_assembly ? 0 : std::exchange(options.threshold, 0);
    options.arranging.merges_libraries = true;

    tool_run steps(given, messages, "session-dir");
    const analysis result = steps.analyse(steps.choose_inputs(steps.only_side()), options);
    const listing_options layout = listing_options_of(given, invoked, result.built, steps.pool());
    output out;
    const bool has_succeeded =
        is_assembly
            ? write_assembly(result.built, steps.images(), objdump_options_of(given), layout, out, messages)
            : annotate_source(given, result.built, layout, threshold, steps, out);
    out.commit();
    steps.log("wrote the listing");
    if (shows_notes())
        note_unnamed_samples(result.built, messages);
    return has_succeeded ? 0 : 1;
}

} // namespace
} // namespace opsift

int opannotate_main(int argc, char** argv) {
    using namespace opsift;
    const option_group groups[] = {{"Listings:", listing_kinds},
                                   {"Source files:", source_options},
                                   input_options(),
                                   sample_options(),
                                   selection_options()};
    return run_program("opannotate", groups, {argv, static_cast<size_t>(argc)},
                       std::bind_front(annotate, argc > 0 ? argv[0] : ""));
}
