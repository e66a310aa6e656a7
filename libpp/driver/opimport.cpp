#include "libpp/driver/advice.h"
#include "libpp/driver/destination.h"
#include "libpp/driver/idle_options.h"
#include "libpp/driver/tool_run.h"
#include "libpp/write/sample_table.h"
#include "libpp/write/session_export.h"
#include "libutil++/error.h"
#include "libutil++/files/output.h"
#include "pp/terminal/program.h"

namespace opsift {
namespace {

constexpr option file_options[] = {
    {"abi", 'a', "FILE", "the abi file of the session that it is from"},
    {"output", 'o', "FILE", "where to write it"},
    {"force", 'f', nullptr, "convert it even if its layout is this machine's"},
};

constexpr option own_session_options[] = {
    {"session-dir", 0, "DIR", "where to write it; its current session becomes the previous one"},
    {"separate", 0, "LIST", "keep apart the samples of each cpu, tid or tgid", true},
    {"verbose", 'V', nullptr, "say on standard error what was converted"},
};

int convert_file(const arguments& given, diagnostics& messages) {
    if (given.words.size() != 1)
        fail("must specify exactly 1 input file");
    const std::string& source = given.words.front();
    // Users run us on every file of a session.
    if (source.ends_with(".jo"))
        return 0;
    const std::optional<std::string> description = try_read_file(given.value("abi"));
    if (!description)
        fail("cannot open abi file {}", given.value("abi"));
    const machine_abi abi(*description, given.value("abi"));
    if (abi == machine_abi::native() && !given.has("force")) {
        messages.warn("input abi is identical to native. no conversion necessary.");
        return 1;
    }

    const std::string target = given.value("output");
    file_set read;
    read.add(source);
    read.add(abi.name());
    check_replaceable(target, read);
    std::optional<output> out;
    try {
        if (target.empty())
            fail("No such file or directory: name the output with --output");
        out.emplace(target);
    } catch (const error& problem) {
        fail("odb_open() fail:\n{}", problem.what());
    }
    const sample_table table = decode_sample_table(read_file(source), abi, source);
    out->limit_permissions_to(source);
    out->write(encode_sample_table(table));
    out->commit();
    if (given.has("verbose"))
        messages.warn(fmt::format("{}: version {:#x}, CPU type {}, event {:#x}, count {}, {} entries", source,
                                  table.version, table.cpu_type, table.event_code, table.count,
                                  table.entries.size()));
    return 0;
}

// The new session takes the place of `current`, and the others may get new names.
void check_inputs_stay(const chosen_inputs& inputs, const std::string& folder) {
    const std::optional<std::string> target = real_path(folder);
    for (const input_place& place : inputs.places)
        if (const std::optional<std::string> source = real_path(place.path); source && target)
            if (source == target || source == *target + "/abi" || source->starts_with(*target + "/samples/"))
                fail("input and output files are identical: {}", place.name);
}

int convert_profile(arguments& given, diagnostics& messages) {
    for (const option& entry : file_options)
        if (given.has(entry.name))
            fail("--{} is for single sample files, and meaningless with --input or --session-dir",
                 entry.name);
    const std::string folder = given.value("session-dir");
    if (folder.empty())
        fail("--input needs --session-dir, which says where to write the session");
    const axes kept = separated_axes(given);
    if (kept.comm || kept.input)
        fail("a session can keep apart only cpu, tid and tgid");
    // To the tool_run it would be one more input.
    given.options.erase("session-dir");
    if (given.has("verbose"))
        given.options["verbose"] = {"all"};

    tool_run steps(given, messages);
    const chosen_inputs inputs = steps.choose_inputs(steps.only_side());
    check_inputs_stay(inputs, folder);
    if (given.has("separate") && std::ranges::all_of(inputs.places, &input_place::is_session))
        messages.warn(
            "warning: --separate has no effect on a session, which keeps what it was recorded with");
    const profile samples = steps.read(inputs, steps.request(true));
    warn_of_idle_options(given, inputs, samples, messages);
    warn_of_fractions(samples, messages);
    export_session(samples, steps.images(), folder, steps.pool(), messages);
    steps.log("wrote the session");
    return 0;
}

int convert(arguments& given, diagnostics& messages) {
    if (given.has("input") || given.has("session-dir"))
        return convert_profile(given, messages);
    for (const char* name : {"separate", "time", "root", "image-path", "trust-binaries", "jobs"})
        if (given.has(name))
            fail("--{} is meaningless without --input and --session-dir", name);
    return convert_file(given, messages);
}

} // namespace
} // namespace opsift

int opimport_main(int argc, char** argv) {
    using namespace opsift;
    std::vector<option> session =
        pick_options(input_options(), {"input", "root", "image-path", "trust-binaries", "jobs"});
    session.push_back(pick_options(sample_options(), {"time"}).front());
    session.insert(session.begin() + 1, std::begin(own_session_options), std::end(own_session_options));
    const option_group groups[] = {{"To convert any profile to an OProfile session:", session},
                                   {"To convert one sample file from another machine:", file_options}};
    return run_program("opimport", groups, {argv, static_cast<size_t>(argc)}, convert);
}
