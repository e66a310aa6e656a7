#include "libpp/annotate/source_search.h"

#include "libpp/annotate/source_check.h"
#include "libpp/image/find/binaries.h"
#include "libpp/image/find/file_search.h"
#include "libpp/image/image_library.h"
#include "libutil++/error.h"
#include "libutil++/files/file.h"
#include "libutil++/files/resolve_path.h"
#include "libutil++/strings.h"

#include <fnmatch.h>

#include <algorithm>

namespace opsift {
namespace {

bool matches_a_component(const std::vector<std::string>& globs, std::string_view path) {
    for (const std::string_view component : split(path, '/'))
        for (const std::string& glob : globs)
            if (!component.empty() && ::fnmatch(glob.c_str(), std::string(component).c_str(), 0) == 0)
                return true;
    return false;
}

} // namespace

source_search::source_search(const image_library& images, source_places places)
    : images_(images), places_(std::move(places)) {
    // The folder where a program was built is often not on this machine.
    for (std::string& base : places_.base_dirs)
        base = real_path(base).value_or(base);
    for (const std::string& folder : places_.search_dirs)
        if (const std::optional<std::string> real = resolve_path(folder))
            real_dirs_.push_back(real->ends_with('/') ? *real : *real + "/");
}

bool source_search::is_beneath_a_search_dir(const std::string& path) const {
    return std::ranges::any_of(real_dirs_,
                               [&](const std::string& folder) { return path.starts_with(folder); });
}

bool source_search::is_vouched_for(std::string_view name) const {
    return std::ranges::any_of(images_.source_files().mentions_of(name), [](const source_mention& mention) {
        return mention.owner->is_at_recorded_path;
    });
}

std::optional<std::string> source_search::find(std::string_view name) const {
    // The system would take the name to end there.
    if (name.find('\0') != std::string_view::npos)
        return std::nullopt;
    std::string_view rest = name;
    for (const std::string& base : places_.base_dirs)
        if (name.starts_with('/') && name.starts_with(base)) {
            rest.remove_prefix(base.size());
            break;
        }
    for (const std::string& folder : places_.search_dirs)
        if (std::optional<std::string> found = readable_file(folder + "/" + std::string(rest));
            found && (!places_.is_confined || is_beneath_a_search_dir(*found)))
            return found;
    if (places_.has_root)
        if (std::optional<std::string> found = images_.find_recorded(std::string(name), ""))
            return found;
    std::optional<std::string> found = readable_file(std::string(name));
    if (found && places_.is_confined && !is_beneath_a_search_dir(*found) && !is_vouched_for(name))
        return std::nullopt;
    return found;
}

source_reader confined_reader(const image_library& images, std::vector<std::string> folders, bool has_root,
                              diagnostics& messages) {
    constexpr u64 largest_source = u64{64} << 20;
    for (const std::string& folder : folders)
        if (!is_directory(folder))
            fail("{} isn't a valid directory", folder);
    const source_search search(
        images, {.search_dirs = std::move(folders), .has_root = has_root, .is_confined = true});
    return [search, &images, &messages](std::string_view name) {
        const std::optional<std::string> path = search.find(name);
        if (!path) {
            if (is_regular_file(std::string(name)))
                messages.note("note: the page lacks the text of files that no binary of this machine names. "
                              "--source-dirs=DIR allows those beneath DIR.");
            return source_text();
        }
        source_text source = read_source(*path, images.source_files().mentions_of(name), largest_source);
        if (!source.doubt.empty())
            messages.warn(on_one_line(fmt::format("warning: {} {}.", *path, source.doubt)));
        return source;
    };
}

bool file_filter::accepts(std::string_view path) const {
    return !matches_a_component(excluded, path) && (included.empty() || matches_a_component(included, path));
}

} // namespace opsift
