#include "libpp/driver/advice.h"
#include "libpp/driver/destination.h"
#include "libpp/driver/option_rules.h"
#include "libpp/driver/tool_run.h"
#include "libpp/write/sample_table.h"
#include "libpp/write/session_export.h"
#include "libutil++/error.h"
#include "libutil++/files/output.h"

namespace opsift {
namespace {

int convert_file(const request& given, diagnostics& messages) {
    if (given.words.size() != 1)
        fail("must specify exactly 1 input file");
    const std::string& source = given.words.front();
    // Users run us on every file of a session.
    if (source.ends_with(".jo"))
        return 0;
    const std::optional<std::string> description = try_read_file(given.abi.value());
    if (!description)
        fail("cannot open abi file {}", given.abi.value());
    const machine_abi abi(*description, given.abi.value());
    if (abi == machine_abi::native() && !given.force) {
        messages.warn("input abi is identical to native. no conversion necessary.");
        return 1;
    }

    const std::string target = given.converted.value();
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
    if (given.verbose)
        messages.warn(fmt::format("{}: version {:#x}, CPU type {}, event {:#x}, count {}, {} entries", source,
                                  table.version, table.cpu_type, table.event_code, table.count,
                                  table.entries.size()));
    return 0;
}

// The new session takes the place of `current`, and the others may get new names.
void check_inputs_stay(const chosen_inputs& inputs, const std::string& folder) {
    const std::optional<std::string> target = real_path(folder);
    for (const found_input& place : inputs.places)
        if (const std::optional<std::string> source = real_path(place.path); source && target)
            if (source == target || source == *target + "/abi" || source->starts_with(*target + "/samples/"))
                fail("input and output files are identical: {}", place.name);
}

int convert_profile(request& given, const surroundings& around) {
    diagnostics& messages = around.messages;
    const std::string folder = given.new_session.value();
    if (folder.empty())
        fail("--input needs --session-dir, which says where to write the session");
    const axes kept = given.separate.value();
    if (kept.comm || kept.input)
        fail("a session can keep apart only cpu, tid and tgid");

    tool_run steps(given, around);
    const chosen_inputs inputs = steps.choose_inputs();
    check_inputs_stay(inputs, folder);
    if (given.separate && std::ranges::all_of(inputs.places, &found_input::is_session))
        messages.warn(
            "warning: --separate has no effect on a session, which keeps what it was recorded with");
    const profile samples = steps.read_to_convert(inputs, steps.reading(true));
    warn_of_fractions(samples, messages);
    export_session(samples, steps.images(), folder, steps.pool(), messages);
    steps.log("wrote the session");
    return 0;
}

} // namespace

int opimport(request& given, const surroundings& around) {
    const bool is_profile = given.input || given.new_session;
    enforce(
        {{{&given.abi, &given.converted, &given.force},
          {is_profile},
          "--{0} is for single sample files, and meaningless with --input or --session-dir"},
         {{&given.separate, &given.time, &given.root, &given.image_path, &given.trust_binaries, &given.jobs},
          {!is_profile},
          "--{0} is meaningless without --input and --session-dir"}});
    return is_profile ? convert_profile(given, around) : convert_file(given, around.messages);
}

} // namespace opsift
