#include "libpp/read/found_inputs.h"

#include "libpp/read/atp/atp_reader.h"
#include "libpp/read/perf/perf_reader.h"
#include "libutil++/error.h"
#include "libutil++/files/file.h"
#include "libutil++/files/resolve_path.h"
#include "libutil++/strings.h"

#include <boost/filesystem/directory.hpp>

#include <algorithm>
#include <set>

namespace opsift {
namespace {

bool is_session_dir(const std::string& path) {
    return is_directory(path + "/samples");
}

bool is_one_session(const std::string& path) {
    return is_directory(path + "/{root}") || is_directory(path + "/{kern}");
}

} // namespace

bool is_archive(const std::string& path) {
    return is_session_dir(path + std::string(archived_session)) ||
           is_directory(path + std::string(archived_profiles));
}

std::vector<found_input> locate_inputs(const std::string& path) {
    if (path == "-" || !is_directory(path) || is_perf_directory(path))
        return {{path, path}};
    if (is_session_dir(path))
        return {{.name = path, .path = path, .is_session = true}};
    if (is_one_session(path))
        return {{.name = path,
                 .path = path + "/../..",
                 .is_session = true,
                 .session = resolve_path(path).value_or(path)}};
    if (!is_archive(path))
        fail("{}: not a profile: the directory is no OProfile session, no archive and none of perf record "
             "--threads",
             path);

    const std::string archive = resolve_path(path).value_or(path);
    std::vector<found_input> places;
    if (const std::string folder = archive + std::string(archived_profiles); is_directory(folder))
        for (const auto& entry : boost::filesystem::directory_iterator(folder))
            places.push_back({path, entry.path().string(), archive, is_session_dir(entry.path().string())});
    std::ranges::sort(places, {}, &found_input::path);
    if (const std::string folder = archive + std::string(archived_session);
        is_session_dir(folder) || places.empty())
        places.push_back({path, folder, archive, true});
    return places;
}

void drop_companion_files(std::vector<found_input>& places) {
    std::set<std::string> companions;
    for (const found_input& place : places)
        if (const std::optional<std::string> path = find_stack_file(place.path))
            companions.insert(real_path(*path).value_or(*path));
    if (!companions.empty())
        std::erase_if(places, [&](const found_input& place) {
            return companions.contains(real_path(place.path).value_or(""));
        });
}

std::vector<std::string> files_of(const found_input& place) {
    std::vector<std::string> paths;
    const auto add_entries = [&](const std::string& folder, const auto& is_wanted) {
        boost::system::error_code problem;
        for (boost::filesystem::directory_iterator entry(folder, problem), end; entry != end;
             entry.increment(problem))
            if (is_wanted(entry->path().string()))
                paths.push_back(entry->path().string());
        fail_if_exhausted(problem.value(), folder);
    };
    if (place.is_session) {
        paths = {place.path + "/abi", place.session};
        add_entries(place.path + "/samples",
                    [](const std::string& path) { return path.ends_with(".log") || is_directory(path); });
    } else if (place.path != "-" && is_directory(place.path)) {
        paths = {place.path + "/data", place.path + "/kcore_dir"};
        add_entries(place.path, thread_file_number);
    } else {
        paths = {place.path, find_stack_file(place.path).value_or("")};
    }
    if (!place.archive.empty())
        for (const std::string_view folder : {archived_profiles, archived_totals, {"/proc"}, {"/.debug"}})
            paths.push_back(place.archive + std::string(folder));
    return paths;
}

bool is_profile_folder(const std::string& path) {
    return is_session_dir(path) || is_one_session(path) || is_archive(path) || is_perf_directory(path);
}

} // namespace opsift
