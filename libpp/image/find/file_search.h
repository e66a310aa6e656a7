// From a recorded path to a file here: in the archive, under the root, or below the image paths.
#pragma once

#include "libpp/image/find/image_search.h"
#include "libutil++/once.h"

#include <mutex>
#include <set>
#include <string_view>

namespace opsift {

// Any thread may call it. The paths that it finds are of readable regular files, with links resolved.
// Under a root or in an archive they are resolved inside it.
class file_search {
public:
    explicit file_search(image_search settings) : settings_(std::move(settings)) {}

    const image_search& settings() const { return settings_; }

    // What recorded paths are put after: the archive and then the root, or only "" with neither.
    std::vector<std::string> prefixes(const std::string& archive) const;

    // Whatever lies at `path` under one of those.
    std::optional<std::string> resolve_under(const std::string& prefix, const std::string& path) const;

    // At the recorded path itself.
    std::optional<std::string> find_recorded(const std::string& path, const std::string& archive) const;

    // That, or else every file of its base name, or of its name as a module, below the image paths.
    std::vector<std::string> find(const std::string& path, const std::string& archive) const;

    // Only those below the image paths.
    std::vector<std::string> find_by_name(const std::string& path, const std::string& archive) const;

    // For a path that starts with the folder of a file that was found.
    std::optional<std::string> find_beside(const std::string& path, const std::string& archive) const;

    // The file `name` of a build in perf's cache, or the whole entry in the cache's older layout.
    std::optional<std::string> find_cached(std::string_view build_id, std::string_view name,
                                           const std::string& archive) const;

    std::string without_prefix(const std::string& found, const std::string& archive) const;
    void check_image_paths(const std::string& archive) const;

    // All that find_recorded() and find_cached() have returned.
    std::vector<std::string> files_found() const;

private:
    using name_index = std::multimap<std::string, std::string>;
    struct indexed_files {
        std::string prefix; // that the paths are under
        name_index by_name;
        name_index by_module;

        void add(const std::string& path);
    };

    std::optional<std::string> if_found(std::optional<std::string> path) const;
    const std::optional<std::string>& root_of(const std::string& prefix) const;
    bool has_folder(const std::string& prefix, const std::string& path) const;
    indexed_files index_of(const std::string& prefix, const std::vector<std::string>& folders) const;
    const std::vector<const indexed_files*>& indexes_for(const std::string& archive) const;

    image_search settings_;
    mutable std::mutex mutex_;
    mutable std::set<std::string> found_;
    once_map<std::string, std::optional<std::string>> roots_;
    once_map<std::pair<std::string, std::vector<std::string>>, indexed_files> indexes_;
    once_map<std::string, std::vector<const indexed_files*>> searched_; // by archive
};

// The path with its links resolved, if it is that of a readable regular file.
std::optional<std::string> readable_file(const std::string& path);

// What stands before the last slash; "." if there is none.
std::string folder_of(std::string_view path);

} // namespace opsift
