#include "libpp/image/file_search.h"

#include "libpp/image/build_id.h"
#include "libutil++/error.h"
#include "libutil++/file.h"
#include "libutil++/strings.h"

#include <boost/filesystem/directory.hpp>
#include <boost/filesystem/operations.hpp>
#include <unistd.h>

#include <algorithm>
#include <set>

namespace opsift {
namespace {

std::string under(const std::string& prefix, const std::string& path) {
    return prefix.empty() || path.starts_with('/') ? prefix + path : prefix + "/" + path;
}

// The kernel spells `-` and `,` in a module's name as `_`.
std::string module_name(std::string_view file_name) {
    std::string name(file_name);
    std::ranges::replace_if(name, [](char letter) { return letter == '-' || letter == ','; }, '_');
    return name;
}

// Follows links, and enters each folder once.
std::vector<std::string> files_below(std::vector<std::string> folders) {
    std::vector<std::string> files;
    std::set<std::string> entered;
    while (!folders.empty()) {
        const std::optional<std::string> folder = real_path(folders.back());
        folders.pop_back();
        if (!folder || !entered.insert(*folder).second)
            continue;
        boost::system::error_code unreadable;
        for (boost::filesystem::directory_iterator entry(*folder, unreadable), end; entry != end;
             entry.increment(unreadable))
            (boost::filesystem::is_directory(entry->status(unreadable)) ? folders : files)
                .push_back(entry->path().string());
    }
    return files;
}

} // namespace

std::optional<std::string> readable_file(const std::string& path) {
    return is_regular_file(path) && ::access(path.c_str(), R_OK) == 0 ? real_path(path) : std::nullopt;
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

std::optional<std::string> file_search::find_recorded(const std::string& path,
                                                      const std::string& archive) const {
    for (const std::string& prefix : prefixes(archive))
        if (std::optional<std::string> found = readable_file(under(prefix, path)))
            return found;
    return std::nullopt;
}

const file_search::indexed_files& file_search::files_below_image_paths(const std::string& prefix) const {
    return indexes_.get(prefix, [&] {
        std::vector<std::string> folders;
        folders.reserve(settings_.image_paths.size());
        for (const std::string& folder : settings_.image_paths)
            folders.push_back(under(prefix, folder));
        indexed_files index;
        for (const std::string& path : files_below(std::move(folders))) {
            const std::string_view name = base_name(path);
            index.by_name.emplace(name, path);
            for (const std::string_view ending : {".ko", ".ko.gz", ".ko.xz", ".ko.zst"})
                if (name.ends_with(ending))
                    index.by_module.emplace(module_name(name.substr(0, name.size() - ending.size())), path);
        }
        return index;
    });
}

std::vector<std::string> file_search::find(const std::string& path, const std::string& archive) const {
    if (std::optional<std::string> found = find_recorded(path, archive))
        return {std::move(*found)};
    const std::string name(base_name(path));
    for (const auto& [index, key] :
         {std::pair(&indexed_files::by_name, name), std::pair(&indexed_files::by_module, module_name(name))})
        for (const std::string& prefix : prefixes(archive)) {
            std::set<std::string> hits;
            for (auto [at, end] = (files_below_image_paths(prefix).*index).equal_range(key); at != end; ++at)
                if (std::optional<std::string> found = readable_file(at->second))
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
    std::vector<std::string> homes;
    for (const std::string& prefix : prefixes(archive)) {
        if (!settings_.home.empty())
            homes.push_back(under(prefix, settings_.home));
        // As with perf's --symfs, a root or an archive can have a cache at its top.
        if (!prefix.empty())
            homes.push_back(prefix);
    }
    for (const std::string& home : homes) {
        const std::string entry = home + "/.debug" + build_id_path(build_id);
        if (auto found = readable_file(is_directory(entry) ? entry + "/" + std::string(name) : entry))
            return found;
    }
    return std::nullopt;
}

std::string file_search::without_prefix(const std::string& found, const std::string& archive) const {
    for (const std::string& prefix : prefixes(archive))
        if (const std::optional<std::string> real = real_path(prefix); real && found.starts_with(*real + "/"))
            return found.substr(real->size());
    return found;
}

void file_search::check_image_paths(const std::string& archive) const {
    const std::vector<std::string> places = prefixes(archive);
    for (const std::string& folder : settings_.image_paths)
        if (std::ranges::none_of(places,
                                 [&](const std::string& at) { return is_directory(under(at, folder)); }))
            fail("{} isn't a valid directory{}", folder,
                 places[0].empty() ? "" : " in " + join(places, " or "));
}

} // namespace opsift
