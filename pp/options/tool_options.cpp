// The options of the programs other than opreport, whose table would link every format into them.
#include "libutil++/words.h"
#include "pp/options/settings.h"

namespace opsift {
namespace {

u32 parse_context(const std::string& text) {
    if (const std::optional<u32> lines = parse_number<u32>(text))
        return *lines;
    fail("--context={}: give a number of lines", text);
}

word_list parse_parameters(const std::string& text) {
    word_list parameters;
    for (const std::string& item : split_list(text))
        for (std::string_view rest = item; !text::trim_front(rest).empty();)
            parameters.emplace_back(text::take_word(rest));
    return parameters;
}

merging parse_listing_merges(const std::string& text) {
    for (const std::string& word : split_list(text))
        if (word.starts_with("lib"))
            fail("unknown merge option: {}\nAn image's samples are always merged over programs.", word);
    return parse_merging(text);
}

} // namespace

bool parse_opannotate(const invocation& started, request& given) {
    const option_group listings{
        "Listings:",
        {{given.source, 's', "annotate the source files; with -a, mix their lines into the assembly"},
         {given.assembly, 'a', "annotate the output of objdump, or of $OBJDUMP"},
         {given.context, 0, "N", "show only the sampled lines, and N lines around them (--context: 3)",
          parse_context, "3"},
         {given.inclusive, 0, "add the samples on whose stack a line is, so with what it calls"},
         {given.charge_caller, 0, "count inlined code for the line that called it"},
         {given.objdump_params, 0, "ARGS", "more arguments for objdump", parse_parameters}}};
    const option_group sources{
        "Source files:",
        {{given.output_dir, 'o', "DIR", "write one file a source file below DIR"},
         {given.search_dirs, 'd', "DIRS", "look for source files below these", split_list},
         {given.base_dirs, 'b', "DIRS", "take these off the front of their paths first", split_list},
         {given.include_file, 0, "GLOBS", "only files with such a folder or name in their path", split_list},
         {given.exclude_file, 0, "GLOBS", "all but those", split_list}}};
    const option_group selection = selection_options(given, parse_listing_merges);
    return parse_request(
        started,
        {listings, sources, input_options(given), sample_options(given), selection, terminal_options(given)},
        given);
}

bool parse_oparchive(const invocation& started, request& given) {
    const option_group archive{"Archive:",
                               {{given.output_directory, 'o', "DIR", "where to make the archive"},
                                {given.list_files, 'l', "only list the files that would be copied"}}};
    const option_group selection{"Selection:", {shared_option(given, given.exclude_dependent)}};
    return parse_request(started, {archive, input_options(given), selection}, given);
}

bool parse_opgprof(const invocation& started, request& given) {
    const option_group gmon{"Output:",
                            {{given.output_filename, 'o', "FILE", "write there, not to gmon.out"}}};
    const option_group selection{"Selection:",
                                 {shared_option(given, given.threshold), shared_option(given, given.time)}};
    return parse_request(started, {gmon, input_options(given), selection}, given);
}

bool parse_opimport(const invocation& started, request& given) {
    option_group session{
        "To convert any profile to an OProfile session:",
        {shared_option(given, given.input),
         {given.new_session, 0, "DIR", "where to write it; its current session becomes the previous one"},
         {given.separate, 0, "LIST", "keep apart the samples of each cpu, tid or tgid", parse_axes},
         {given.verbose, 'V', nullptr, "say on standard error what was converted",
          [](const std::string&) { return true; }}}};
    for (const setting* field : std::initializer_list<setting*>{
             &given.root, &given.image_path, &given.trust_binaries, &given.jobs, &given.time})
        session.options.push_back(shared_option(given, *field));
    const option_group file{"To convert one sample file from another machine:",
                            {{given.abi, 'a', "FILE", "the abi file of the session that it is from"},
                             {given.converted, 'o', "FILE", "where to write it"},
                             {given.force, 'f', "convert it even if its layout is this machine's"}}};
    return parse_request(started, {session, file}, given);
}

} // namespace opsift
