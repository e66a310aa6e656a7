#include "libpp/driver/destination.h"
#include "libpp/driver/tool_run.h"
#include "libpp/read/excerpt/excerpt.h"
#include "libpp/read/session/session_reader.h"
#include "libpp/read/whole_input.h"
#include "libpp/write/archive.h"
#include "libutil++/error.h"
#include "libutil++/files/input_stream.h"
#include "libutil++/files/output.h"
#include "libutil++/files/permissions.h"
#include "libutil++/strings.h"

#include <algorithm>

namespace opsift {
namespace {

// A pipe can be read only once, and we need it twice: to find the binaries, and for the excerpt.
void save_pipes(std::vector<found_input>& places, staged_folder& staged) {
    for (size_t at = 0; at < places.size(); ++at) {
        std::string& path = places[at].path;
        if (places[at].is_session || (path != "-" && (is_regular_file(path) || is_directory(path))))
            continue;
        staged.inputs().add(path);
        input_stream source(path);
        path = staged.scratch_path(std::to_string(at));
        save_stream(source, path);
        keep_to_owner(path); // Nothing tells who may read what it came from.
    }
}

void add_session(const found_input& place, profile_spec spec, const std::string& destination, tool_run& steps,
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
    read_request how = steps.reading(true);
    how.archive = place.archive;
    std::vector<std::string> files;
    read_session(place.path, selector(spec, steps.images()), how, &files);
    plan.add_session_dir(place.path, sessions, std::move(files), destination);
}

// Plans the archive, and writes the excerpts of its inputs unless there is no folder to write to.
class archiver {
public:
    archiver(const chosen_inputs& inputs, const profile& samples, tool_run& steps, staged_folder* staged)
        : inputs_(inputs), samples_(samples), steps_(steps), staged_(staged), plan_(steps.messages()) {}

    archive_plan plan() && {
        plan_.add_images(samples_, steps_.images(), steps_.pool());
        std::set<input_id> selected;
        for (const slice& part : samples_.slices)
            selected.insert(part.key.input);
        bool has_session = false;
        for (const input_id id : samples_.inputs.ids()) {
            const found_input& place = inputs_.places[index_of(id)];
            // By number, so that they keep their order.
            const std::string numbered = fmt::format("{}/input-{:04}", archived_profiles, index_of(id) + 1);
            if (place.is_session)
                add_session(place, inputs_.spec,
                            std::exchange(has_session, true) ? numbered : std::string(archived_session),
                            steps_, plan_);
            else if (selected.contains(id))
                add_input(place, id, numbered);
        }
        return std::move(plan_);
    }

private:
    void add_input(const found_input& place, input_id id, const std::string& destination) {
        std::vector<std::string> parts = files_of({.path = place.path});
        std::erase_if(parts,
                      [&](const std::string& path) { return path != place.path && !is_regular_file(path); });
        std::ranges::sort(parts);

        const std::vector<const image*> images = needed_images(samples_, id);
        const input& source = samples_.inputs[id];
        const std::vector<std::string> side_files =
            staged_ ? write_excerpt(place, source, images, destination, parts) : source.side_files;
        if (std::ranges::any_of(images, &image::is_jit))
            plan_.add_side_files(source, side_files, steps_.images());
        for (const std::string& path : parts)
            plan_.list(path);
    }

    // Returns the side files that it needs.
    std::vector<std::string> write_excerpt(const found_input& place, const input& source,
                                           std::span<const image* const> images,
                                           const std::string& destination,
                                           std::span<const std::string> parts) {
        const std::string path = staged_->path() + destination;
        make_folders(staged_->path() + std::string(archived_profiles));
        output out(path);
        const selector wanted(inputs_.spec, steps_.images());
        excerpt_request asked{wanted, images, out, staged_->scratch_path("excerpt-")};
        // The first reading has said all there is to say.
        diagnostics unheard([](const message&) {}, [](std::string_view, u64, u64) {});
        read_request how = steps_.reading(false);
        how.pool = workers{1};
        how.messages = &unheard;
        how.excerpt = &asked;
        read_inputs({&place, 1}, wanted, how);
        out.commit();

        if (asked.result.lacks_threads)
            steps_.messages().add(
                {std::ranges::any_of(
                     inputs_.spec.events,
                     [](const std::string& name) { return time_event_named(name) > time_event::wall; })
                     ? severity::notice
                     : severity::note,
                 format_message("note: Some threads of {} are left out, so the archive has no event:latency "
                                "or event:critical-path. --format=pprof can keep those.",
                                place.name)});
        whole_input whole = describe_whole(samples_, source);
        whole.delay_ns = asked.result.delay_ns + find_whole(place).value_or(whole_input()).delay_ns;
        whole.filters = steps_.filters_in_force(inputs_);
        const std::string totals =
            write_below(staged_->path(), place_of_whole(path).substr(1), encode(whole));
        for (const std::string& part : parts)
            for (const std::string& made : {path, totals})
                limit_permissions(made, part);
        if (asked.result.has_kernel_addresses)
            keep_to_owner(path);
        steps_.log(fmt::format("wrote what is selected of {}", on_one_line(place.name)));
        return std::move(asked.result.side_files);
    }

    const chosen_inputs& inputs_;
    const profile& samples_;
    tool_run& steps_;
    staged_folder* staged_;
    archive_plan plan_;
};

void tell_of_move(const request& given, const chosen_inputs& inputs, diagnostics& messages) {
    const auto first_session = std::ranges::find(inputs.places, true, &found_input::is_session);
    if (first_session != inputs.places.end() && first_session->archive.empty() &&
        !(first_session->path + "/").starts_with(std::string(standard_session_dir) + "/"))
        messages.add(
            {severity::warning,
             format_message("NOTE: The sample data in this archive is located at {}\nand is being moved "
                            "to the standard location of {}/.",
                            given.session_dir.value_or(first_session->name), standard_session_dir)});
}

// Reports would add the two up. Making the same archive again is fine, and so is adding to it.
void refuse_other_profile(const std::string& folder, const staged_folder& staged) {
    const std::string sessions = std::string(archived_session) + "/samples";
    bool has_other = is_profile_folder(folder) && !is_archive(folder);
    for (const std::string_view place : {archived_profiles, archived_totals})
        has_other = has_other || !staged.has_all_of(std::string(place));
    if (is_directory(folder + sessions))
        for (const std::string& name : names_in(folder + sessions))
            has_other = has_other ||
                        !(name.ends_with(".log") || staged.has_all_of(fmt::format("{}/{}", sessions, name)));
    if (has_other)
        fail("{} holds another profile, or other samples of this one; choose a new folder", folder);
}

} // namespace

int oparchive(request& given, const surroundings& around) {
    diagnostics& messages = around.messages;
    const std::string folder = given.output_directory.value();
    const bool only_lists = given.list_files;
    if (folder.empty() && !only_lists)
        fail("Requires --output-directory option.");
    if (real_path(folder) == "/")
        fail("Invalid --output-directory: /");
    if (only_lists && given.output_directory)
        messages.warn("warning: --output-directory has no effect with --list-files, which writes nothing");

    tool_run steps(given, around, "session-dir");
    chosen_inputs inputs = steps.choose_inputs();
    std::optional<staged_folder> staged;
    if (!only_lists)
        save_pipes(inputs.places, staged.emplace(folder));
    read_request how = steps.reading(true);
    how.kept.input = true;
    // It has the stacks of all samples and waits that the others are made from.
    if (names_time_event(inputs.spec))
        how.timing.offered = {time_event::wall};
    profile samples = steps.read_to_convert(inputs, how);
    // The path also leads through threads that are not selected.
    std::erase_if(samples.slices, [&](const slice& part) {
        return samples.events[part.key.event].made_as == time_event::critical_path &&
               samples.inputs[part.key.input].waits != wait_level::none;
    });
    inputs.spec = settle_events(inputs.spec, samples);
    tell_of_move(given, inputs, messages);
    const archive_plan plan = archiver(inputs, samples, steps, staged ? &*staged : nullptr).plan();

    if (!staged) {
        for (const std::string& path : plan.sources())
            around.out.write(on_one_line(path) + "\n");
        around.out.commit();
        return 0;
    }
    plan.write(*staged, steps.pool());
    refuse_other_profile(folder, *staged);
    commit_folder(steps, *staged);
    steps.log(fmt::format("archived {} files", plan.sources().size()));
    return 0;
}

} // namespace opsift
