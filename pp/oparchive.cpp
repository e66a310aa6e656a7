#include "libpp/read/atp/atp_reader.h"
#include "libpp/read/session/session_reader.h"
#include "libpp/write/archive.h"
#include "libutil++/error.h"
#include "libutil++/input_stream.h"
#include "libutil++/output.h"
#include "libutil++/strings.h"
#include "pp/destination.h"
#include "pp/pipeline.h"
#include "pp/program.h"

namespace opsift {
namespace {

constexpr option archive_options[] = {
    {"output-directory", 'o', "DIR", "where to make the archive"},
    {"list-files", 'l', nullptr, "only list the files that would be copied"},
};

// A pipe can be read only once, and we need it twice: to find the binaries, and to copy it.
void save_pipes(std::vector<input_place>& places, const staged_folder& staged) {
    for (size_t at = 0; at < places.size(); ++at) {
        std::string& path = places[at].path;
        if (places[at].is_session || (path != "-" && (is_regular_file(path) || is_directory(path))))
            continue;
        input_stream source(path);
        path = staged.scratch_path(std::to_string(at));
        output copy(path);
        std::string buffer(size_t{1} << 20, '\0');
        while (const size_t got = source.read(buffer))
            copy.write({buffer.data(), got});
        copy.commit();
    }
}

void add_session(const input_place& place, profile_spec spec, const std::string& destination, pipeline& steps,
                 archive_plan& plan) {
    if (!place.session.empty())
        spec.sessions = {place.session};
    std::vector<recorded_session> sessions;
    for (const std::string& name : spec.sessions) {
        const std::string folder = session_folder(place.path, name);
        sessions.push_back({folder, !place.session.empty() ? "current"
                                    : folder == name ? std::string(base_name(real_path(name).value_or(name)))
                                                     : name});
    }
    read_request request = steps.request(true);
    request.archive = place.archive;
    std::vector<std::string> files;
    read_session(place.path, selector(spec, steps.images()), request, &files);
    plan.add_session_dir(place.path, sessions, std::move(files), destination);
}

void add_whole_input(const input_place& place, const profile_spec& spec, const std::string& destination,
                     pipeline& steps, archive_plan& plan) {
    if (!spec.names.empty() || !spec.apps.empty() || !spec.images.empty() || !spec.excluded.empty() ||
        spec.excludes_dependent || !spec.events.empty() || !spec.tgids.empty() || !spec.tids.empty() ||
        !spec.cpus.empty() || !spec.comms.empty())
        steps.messages().warn(fmt::format("warning: {} is archived whole, with the binaries of the selected "
                                          "samples only; select the same when reporting",
                                          place.name));
    // A trace finds its stacks by its own name.
    const std::optional<std::string> stacks = find_stack_file(place.path);
    plan.add_tree(place.path, destination + (stacks ? ".atp" : ""));
    if (stacks)
        plan.add_tree(*stacks, destination + ".st");
}

archive_plan plan_archive(const arguments& given, const chosen_inputs& inputs, const profile& samples,
                          pipeline& steps) {
    const auto first_session = std::ranges::find(inputs.places, true, &input_place::is_session);
    if (first_session != inputs.places.end() && first_session->archive.empty() &&
        !(first_session->path + "/").starts_with(std::string(standard_session_dir) + "/"))
        steps.messages().warn(
            fmt::format("NOTE: The sample data in this archive is located at {}\nand is being moved "
                        "to the standard location of {}/.",
                        given.value("session-dir", first_session->name), standard_session_dir));

    archive_plan plan;
    plan.add_images(samples, steps.images(), steps.pool());
    for (auto place = inputs.places.begin(); place != inputs.places.end(); ++place) {
        // By number, so that they keep their order, and so that archiving again replaces them.
        const std::string numbered =
            fmt::format("{}/input-{:04}", archived_profiles, place - inputs.places.begin() + 1);
        if (place->is_session)
            add_session(*place, inputs.spec,
                        place == first_session ? std::string(archived_session) : numbered, steps, plan);
        else
            add_whole_input(*place, inputs.spec, numbered, steps, plan);
    }
    return plan;
}

int archive(arguments& given, diagnostics& messages) {
    const std::string folder = given.value("output-directory");
    const bool only_lists = given.has("list-files");
    if (folder.empty() && !only_lists)
        fail("Requires --output-directory option.");
    if (real_path(folder) == "/")
        fail("Invalid --output-directory: /");

    pipeline steps(given, messages, "session-dir");
    chosen_inputs inputs = steps.choose_inputs(steps.only_side());
    std::optional<staged_folder> staged;
    if (!only_lists)
        save_pipes(inputs.places, staged.emplace(folder));
    const archive_plan plan = plan_archive(given, inputs, steps.read(inputs, steps.request(true)), steps);

    if (only_lists) {
        output out;
        for (const std::string& path : plan.sources())
            out.write(path + "\n");
        out.commit();
        return 0;
    }
    plan.write(*staged, steps.pool());
    commit_folder(given, steps, *staged);
    steps.log(fmt::format("copied {} files", plan.sources().size()));
    std::vector<input_place> held = locate_inputs(folder);
    drop_companion_files(held);
    if (held.size() > inputs.places.size())
        messages.warn(
            fmt::format("warning: {} held other profiles already, and reports on it add them up", folder));
    return 0;
}

} // namespace
} // namespace opsift

int main(int argc, char** argv) {
    using namespace opsift;
    const std::vector<option> selection = pick_options(selection_options(), {"exclude-dependent"});
    const option_group groups[] = {{"Archive:", archive_options}, input_options(), {"Selection:", selection}};
    return run_program("oparchive", groups, {argv, static_cast<size_t>(argc)}, archive);
}
