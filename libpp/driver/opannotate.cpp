#include "libpp/annotate/assembly_listing.h"
#include "libpp/annotate/source_listing.h"
#include "libpp/annotate/source_search.h"
#include "libpp/arrange/class_axis.h"
#include "libpp/driver/advice.h"
#include "libpp/driver/destination.h"
#include "libpp/driver/header.h"
#include "libpp/driver/option_rules.h"
#include "libpp/driver/tool_run.h"
#include "libpp/name/compact_names.h"
#include "libpp/write/folders.h"
#include "libutil++/error.h"
#include "libutil++/strings.h"

namespace opsift {
namespace {

void check_options(request& given) {
    if (!given.assembly && !given.source)
        fail("you must specify at least --source or --assembly");
    enforce(
        {{{&given.objdump_params}, {!given.assembly}, "--objdump-params is meaningless without --assembly"},
         {{&given.base_dirs},
          {!given.search_dirs},
          "--base-dirs is useless unless you specify an alternative source location with --search-dirs"},
         {{&given.output_dir, &given.charge_caller, &given.inclusive},
          {given.assembly},
          "--{0} is meaningless with --assembly"},
         {{&given.include_file, &given.exclude_file},
          {given.assembly},
          "--exclude[include]-file options not supported with --assembly\nPlease see the opannotate man "
          "page."}});
    if (given.output_dir && real_path(given.output_dir.value() + "/") == "/")
        fail("Output path of / would over-write the source files");
}

listing_options listing_options_of(const request& given, const report& built, tool_run& steps) {
    listing_options options{.command_line = fmt::format("{} {} ", given.invoked, join(given.typed, " ")),
                            .header = header_lines(given, built, true),
                            .context = given.context.value(),
                            .demangle =
                                [&images = steps.images(),
                                 mode = given.demangle.value_or(demangling::normal)](std::string_view name) {
                                    std::string printed;
                                    images.demangle(name, mode, false, false, printed);
                                    return mode == demangling::compact ? compact_name(printed) : printed;
                                },
                            .pool = steps.pool()};
    const class_axis axis = find_axis(*built.source, built.classes);
    for (const profile_class& column : built.classes)
        options.column_titles.push_back(axis == class_axis::event ? column.event
                                                                  : short_name(*built.source, column, axis));
    return options;
}

// Returns false if a file's path would have led out of the folder. The others are still written.
bool write_folder(const request& given, const report& built, std::vector<source_file> files,
                  const listing_options& options, double threshold, tool_run& steps) {
    const std::string folder = given.output_dir.value();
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
    commit_folder(steps, staged);
    return refused == 0;
}

bool annotate_source(const request& given, const report& built, const listing_options& options,
                     double threshold, tool_run& steps, output& out) {
    std::vector<source_file> files = group_by_source(built, given.charge_caller, steps.pool());
    steps.log(fmt::format("found samples in {} source files", files.size()));
    if (files.empty() && !has_line_information(built))
        steps.messages().warn(
            "opannotate (warning): no debug information available for any binary selected, and "
            "--assembly not requested.");

    std::erase_if(files, [&](const source_file& file) { return file.best_share < threshold / 100; });
    const source_search search(steps.images(), {given.search_dirs.value(), given.base_dirs.value()});
    parallel_for(steps.pool(), files.size(), [&](size_t at) {
        source_file& file = files[at];
        file.path = search.find(file.name).value_or(std::string(file.name));
        file.mentions = steps.images().source_files().mentions_of(file.name);
    });
    const file_filter filter{given.include_file.value(), given.exclude_file.value(), false};
    std::erase_if(files, [&](const source_file& file) { return !filter.accepts(file.path); });

    if (given.output_dir)
        return write_folder(given, built, std::move(files), options, threshold, steps);
    write_sources(built, files, options, threshold, out, steps.messages());
    return true;
}

} // namespace

int opannotate(request& given, const surroundings& around) {
    diagnostics& messages = around.messages;
    check_options(given);
    const bool is_assembly = given.assembly;
    if (is_assembly && given.search_dirs)
        messages.warn(
            "warning: --search-dirs and --base-dirs have no effect with --assembly, where objdump finds the "
            "sources: give it --objdump-params=--prefix=DIR");
    tool_run steps(given, around, "session-dir");
    query options = steps.query_for(part_set{report_part::details}
                                        .add(report_part::lines, !is_assembly)
                                        .add(report_part::inclusive, given.inclusive)
                                        .add(report_part::places, given.inclusive));
    // In source, the threshold is for files.
    const double threshold = is_assembly ? 0 : std::exchange(options.threshold, 0);
    options.arranging.merges_libraries = true;

    const analysis result = steps.analyse(steps.choose_inputs(), options, {.keeps_inlined = given.inclusive});
    if (given.inclusive)
        require_stacks(*result.built.source, "--inclusive");
    const listing_options layout = listing_options_of(given, result.built, steps);
    const objdump_options objdump{given.objdump.empty() ? "objdump" : given.objdump, given.source,
                                  given.objdump_params.value()};
    output& out = around.out;
    const bool has_succeeded =
        is_assembly ? write_assembly(result.built, steps.images(), objdump, layout, out, messages)
                    : annotate_source(given, result.built, layout, threshold, steps, out);
    out.commit();
    steps.log("wrote the listing");
    if (around.shows_notes)
        note_doubts(result, messages);
    const int status = has_succeeded ? 0 : 1;
    around.on_done(status);
    return status;
}

} // namespace opsift
