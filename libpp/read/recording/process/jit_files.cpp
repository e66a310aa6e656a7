#include "libpp/read/recording/process/jit_files.h"

#include "libpp/model/programs.h"
#include "libpp/read/recording/process/live_process.h"
#include "libutil++/files/resolve_path.h"
#include "libutil++/formatting.h"
#include "libutil++/strings.h"

#include <unistd.h>

#include <algorithm>

namespace opsift::perf {

std::string map_name(i32 pid) {
    return fmt::format("/tmp/perf-{}.map", pid);
}

namespace {

// The process of a recording, and the one that has its pid now.
class map_owner {
public:
    map_owner(i32 pid, const processes& history, const site_table& sites)
        : origin_(history.origin_of(pid)), period_(sites.files().period()), program_(sites[origin_.program]),
          program_file_(sites.files().identity_of(program_.file)), live_since_(start_time_of(pid)) {
        is_taken_over_ = live_since_ && period_.end() && live_since_ > period_.end();
        is_alive_ =
            live_since_ && !is_taken_over_ &&
            (program_.kind != site_kind::file || maps_at(pid, origin_.program_address, program_.name));
    }

    bool is_alive() const { return is_alive_; }

    // Empty if nothing speaks against the map.
    std::string_view objection_to(const file_times& map) const {
        // An empty optional is below every time.
        const std::optional<i64> began = std::max(
            {origin_.began ? period_.earliest(*origin_.began) : std::nullopt,
             is_alive_ && program_.kind == site_kind::file ? live_since_ : std::nullopt, birth_of_program()});
        if (map.modified < began)
            return "it was last written before the recorded process began";
        if (is_taken_over_ && map.modified > live_since_)
            return "it was written after a later process took the pid";
        return {};
    }

private:
    // No process is older than its program, which holds for a copy of the recording too.
    std::optional<i64> birth_of_program() const {
        const auto found = program_file_.is_known() ? status_of(program_.name) : std::nullopt;
        if (!found || !found->has_plain_inode || found->identity.device != program_file_.device ||
            !is_same_file(program_file_, *found))
            return std::nullopt;
        // Without a generation, a later file may have taken the inode.
        const bool has_generation = program_file_.generation != 0 && found->identity.generation != 0;
        if (found->times.created == 0 || !(has_generation || found->times.created < period_.end()))
            return std::nullopt;
        return found->times.created;
    }

    process_origin origin_;
    recording_period period_;
    const site& program_;
    file_identity program_file_;
    std::optional<i64> live_since_;
    bool is_taken_over_ = false;
    bool is_alive_ = false;
};

} // namespace

std::optional<side_file> find_perf_map(i32 pid, const processes& history, const site_table& sites,
                                       const read_request& request) {
    program_source& programs = *request.programs;
    const std::string place = map_name(pid);
    const std::optional<std::string> at_place = programs.find_side_file(place, request.archive);
    const bool is_on_host = sites.files().may_be_of_host();
    if (!is_on_host && (at_place || !request.archive.empty()))
        return at_place ? std::optional(side_file{place, *at_place}) : std::nullopt;

    const map_owner owner(pid, history, sites);
    const std::optional<i32> inner = owner.is_alive() ? inner_pid_of(pid) : std::nullopt;
    std::optional<std::string> inside;
    if (inner && is_on_host && (inner != pid || foreign_view_of(pid)))
        inside = resolve_inside(root_of(pid), map_name(*inner));
    else if (inner && !programs.sees_host(request.archive))
        inside =
            programs.find_side_file(map_name(*inner), request.archive); // the root may be the container's

    for (const std::optional<std::string>& path : {inside, at_place}) {
        const auto times = path && ::access(path->c_str(), R_OK) == 0 ? times_of(*path) : std::nullopt;
        if (!path || !times)
            continue;
        const std::string_view objection =
            is_on_host && !programs.trusts_host() ? owner.objection_to(*times) : "";
        if (objection.empty())
            return side_file{place, *path};
        request.messages->warn(fmt::format("warning: {} is another process's: {}. Its names are not used; "
                                           "--trust-binaries uses them anyway.",
                                           *path, objection));
    }
    return std::nullopt;
}

std::optional<side_file> find_jitdump(site_id mapped, const site_table& sites, const read_request& request) {
    const image dump = sites.image_of(mapped);
    if (!dump.file.empty())
        return side_file{archived_place(sites.files().identity_of(sites[mapped].file), dump.name), dump.file};
    const std::optional<std::string> found = request.programs->find_side_file(dump.name, request.archive);
    if (found && dump.change == file_change::none)
        return side_file{dump.name, *found};
    if (found)
        request.messages->warn(fmt::format("warning: {} is not the file that the recorded process wrote. Its "
                                           "names are not used; --trust-binaries uses them anyway.",
                                           on_one_line(dump.name)));
    else
        request.messages->note(
            fmt::format("note: {} is gone, and with it the names of JIT code.", on_one_line(dump.name)));
    return std::nullopt;
}

} // namespace opsift::perf
