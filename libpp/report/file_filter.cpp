#include "libpp/report/file_filter.h"

#include "libutil++/strings.h"

#include <fnmatch.h>

#include <algorithm>

namespace opsift {

bool file_filter::accepts(std::string_view path) const {
    const auto matches = [&](const std::string& glob) {
        if (takes_paths && glob.find('/') != std::string::npos)
            return ::fnmatch(glob.substr(0, glob.find_last_not_of('/') + 1).c_str(),
                             std::string(path).c_str(), FNM_LEADING_DIR) == 0;
        return std::ranges::any_of(split(path, '/'), [&](std::string_view component) {
            return !component.empty() && ::fnmatch(glob.c_str(), std::string(component).c_str(), 0) == 0;
        });
    };
    return std::ranges::none_of(excluded, matches) &&
           (included.empty() || std::ranges::any_of(included, matches));
}

} // namespace opsift
