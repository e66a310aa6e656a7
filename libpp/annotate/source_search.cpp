#include "libpp/annotate/source_search.h"

#include "libpp/image/file_search.h"
#include "libutil++/file.h"
#include "libutil++/strings.h"

#include <fnmatch.h>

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

source_search::source_search(std::vector<std::string> search_dirs, std::vector<std::string> base_dirs)
    : search_dirs_(std::move(search_dirs)), base_dirs_(std::move(base_dirs)) {
    // The folder where a program was built is often not on this machine.
    for (std::string& base : base_dirs_)
        base = real_path(base).value_or(base);
}

std::string source_search::find(std::string_view name) const {
    std::string_view rest = name;
    for (const std::string& base : base_dirs_)
        if (name.starts_with('/') && name.starts_with(base)) {
            rest.remove_prefix(base.size());
            break;
        }
    for (const std::string& folder : search_dirs_)
        if (std::optional<std::string> found = readable_file(folder + "/" + std::string(rest)))
            return std::move(*found);
    return readable_file(std::string(name)).value_or(std::string(name));
}

bool file_filter::accepts(std::string_view path) const {
    return !matches_a_component(excluded, path) && (included.empty() || matches_a_component(included, path));
}

} // namespace opsift
