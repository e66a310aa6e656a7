#include "libpp/image/find/file_search.h"

#include "libpp/image/elf/build_id.h"
#include "libutil++/error.h"
#include "libutil++/files/file.h"
#include "libutil++/files/resolve_path.h"
#include "libutil++/strings.h"

#include <boost/filesystem/directory.hpp>
#include <boost/filesystem/operations.hpp>
#include <unistd.h>

#include <algorithm>

namespace opsift {
namespace {

std::optional<std::string> if_readable(std::optional<std::string> path) {
    return path && is_regular_file(*path) && ::access(path->c_str(), R_OK) == 0 ? std::move(path)
                                                                                : std::nullopt;
}

// The kernel spells `-` and `,` in a module's name as `_`.
std::string module_name(std::string_view file_name) {
    std::string name(file_name);
    std::ranges::replace_if(name, [](char letter) { return letter == '-' || letter == ','; }, '_');
    return name;
}

} // namespace

std::optional<std::string> readable_file(const std::string& path) {
    return if_readable(resolve_path(path));
}

std::string folder_of(std::string_view path) {
    const size_t slash = path.rfind('/');
    return std::string(slash == std::string_view::npos ? "." : path.substr(0, slash));
}

std::vector<std::string> file_search::prefixes(const std::string& archive) const {
    std::vector<std::string> all;
    if (!archive.empty())
        all.push_back(archive);
    if (!settings_.root.empty() || archive.empty())
        all.push_back(settings_.root);
    return all;
}

const std::optional<std::string>& file_search::root_of(const std::string& prefix) const {
    return roots_.get(prefix, [&] { return resolve_path(prefix); });
}

std::optional<std::string> file_search::resolve_under(const std::string& prefix,
                                                      const std::string& path) const {
    if (prefix.empty())
        return resolve_path(path);
    const std::optional<std::string>& root = root_of(prefix);
    return root ? resolve_inside(*root, path) : std::nullopt;
}

std::optional<std::string> file_search::if_found(std::optional<std::string> path) const {
    path = if_readable(std::move(path));
    const std::lock_guard lock(mutex_);
    if (path)
        found_.insert(*path);
    return path;
}

std::vector<std::string> file_search::files_found() const {
    const std::lock_guard lock(mutex_);
    return {found_.begin(), found_.end()};
}

bool file_search::has_folder(const std::string& prefix, const std::string& path) const {
    const std::optional<std::string> found = resolve_under(prefix, path);
    return found && is_directory(*found);
}

std::optional<std::string> file_search::find_recorded(const std::string& path,
                                                      const std::string& archive) const {
    for (const std::string& prefix : prefixes(archive))
        if (std::optional<std::string> found = if_found(resolve_under(prefix, path)))
            return found;
    return std::nullopt;
}

std::optional<std::string> file_search::find_beside(const std::string& path,
                                                    const std::string& archive) const {
    for (const std::string& prefix : prefixes(archive))
        if (const std::optional<std::string>& root = root_of(prefix); root && path.starts_with(*root + "/"))
            return if_readable(resolve_inside(*root, path.substr(root->size())));
    return readable_file(path);
}

// Follows links, and enters each folder once.
file_search::indexed_files file_search::index_of(const std::string& prefix,
                                                 const std::vector<std::string>& folders) const {
    const std::string root = root_of(prefix).value_or("/");
    const size_t root_size = root == "/" ? 0 : root.size();
    indexed_files index{prefix};
    std::set<std::string> entered;
    for (std::vector<std::string> waiting = folders; !waiting.empty();) {
        const std::optional<std::string> folder = resolve_under(prefix, waiting.back());
        waiting.pop_back();
        if (!folder || !entered.insert(*folder).second)
            continue;
        boost::system::error_code unreadable;
        for (boost::filesystem::directory_iterator entry(*folder, unreadable), end; entry != end;
             entry.increment(unreadable)) {
            const std::string path = entry->path().string().substr(root_size);
            const boost::filesystem::file_status status = entry->symlink_status(unreadable);
            if (boost::filesystem::is_directory(status) ||
                (boost::filesystem::is_symlink(status) && has_folder(prefix, path)))
                waiting.push_back(path);
            else
                index.add(path);
        }
        fail_if_exhausted(unreadable.value(), *folder);
    }
    return index;
}

void file_search::indexed_files::add(const std::string& path) {
    const std::string_view name = base_name(path);
    by_name.emplace(name, path);
    for (const std::string_view ending : {".ko", ".ko.gz", ".ko.xz", ".ko.zst"})
        if (name.ends_with(ending))
            by_module.emplace(module_name(name.substr(0, name.size() - ending.size())), path);
}

// An image path that neither the archive nor the root has is one of this machine.
const std::vector<const file_search::indexed_files*>&
file_search::indexes_for(const std::string& archive) const {
    return searched_.get(archive, [&] {
        std::vector<const indexed_files*> all;
        const auto add = [&](const std::string& prefix, const std::vector<std::string>& folders) {
            all.push_back(&indexes_.get({prefix, folders}, [&] { return index_of(prefix, folders); }));
        };
        std::vector<std::string> outside = settings_.image_paths;
        for (const std::string& prefix : prefixes(archive)) {
            add(prefix, settings_.image_paths);
            std::erase_if(outside, [&](const std::string& folder) { return has_folder(prefix, folder); });
        }
        add("", outside);
        return all;
    });
}

std::vector<std::string> file_search::find(const std::string& path, const std::string& archive) const {
    if (std::optional<std::string> found = find_recorded(path, archive))
        return {std::move(*found)};
    return find_by_name(path, archive);
}

std::vector<std::string> file_search::find_by_name(const std::string& path,
                                                   const std::string& archive) const {
    const std::string name(base_name(path));
    for (const auto& [index, key] :
         {std::pair(&indexed_files::by_name, name), std::pair(&indexed_files::by_module, module_name(name))})
        for (const indexed_files* files : indexes_for(archive)) {
            std::set<std::string> hits;
            for (auto [at, end] = (files->*index).equal_range(key); at != end; ++at)
                if (std::optional<std::string> found = if_readable(resolve_under(files->prefix, at->second)))
                    hits.insert(std::move(*found));
            if (!hits.empty())
                return {hits.begin(), hits.end()};
        }
    return {};
}

std::optional<std::string> file_search::find_cached(std::string_view build_id, std::string_view name,
                                                    const std::string& archive) const {
    if (!is_build_id(build_id))
        return std::nullopt;
    for (const std::string& prefix : prefixes(archive)) {
        std::vector<std::string> homes;
        if (!settings_.home.empty())
            homes.push_back(settings_.home);
        // As with perf's --symfs, a root or an archive can have a cache at its top.
        if (!prefix.empty())
            homes.emplace_back();
        for (const std::string& home : homes) {
            const std::string entry = home + "/.debug" + build_id_path(build_id);
            const std::string file = has_folder(prefix, entry) ? entry + "/" + std::string(name) : entry;
            if (auto found = if_found(resolve_under(prefix, file)))
                return found;
        }
    }
    return std::nullopt;
}

std::string file_search::without_prefix(const std::string& found, const std::string& archive) const {
    for (const std::string& prefix : prefixes(archive))
        if (const std::optional<std::string>& root = root_of(prefix); root && found.starts_with(*root + "/"))
            return found.substr(root->size());
    return found;
}

void file_search::check_image_paths(const std::string& archive) const {
    const std::vector<std::string> places = prefixes(archive);
    for (const std::string& folder : settings_.image_paths)
        if (!is_directory(folder) &&
            std::ranges::none_of(places, [&](const std::string& at) { return has_folder(at, folder); }))
            fail("{} isn't a valid directory{}", folder,
                 places[0].empty() ? "" : " in " + join(places, " or ") + ", nor on this machine");
}

} // namespace opsift
