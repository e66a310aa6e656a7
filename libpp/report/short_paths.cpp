#include "libpp/report/short_paths.h"

#include "libutil++/strings.h"

#include <algorithm>
#include <vector>

namespace opsift {

std::string_view path_ending(std::string_view path, size_t components) {
    size_t slash = path.size();
    for (; components > 0 && slash != 0 && slash != std::string_view::npos; --components)
        slash = path.rfind('/', slash - 1);
    return components > 0 ? path : path.substr(slash + 1);
}

void count_components(const std::set<std::string_view>& paths, std::map<std::string_view, size_t>& needed) {
    std::map<std::string_view, std::vector<std::string_view>> namesakes;
    for (const std::string_view path : paths)
        namesakes[base_name(path)].push_back(path);
    for (const auto& [name, whole] : namesakes) {
        size_t components = 0;
        for (std::set<std::string_view> endings; endings.size() < whole.size();) {
            ++components;
            endings.clear();
            for (const std::string_view path : whole)
                endings.insert(path_ending(path, components));
        }
        needed[name] = std::max(needed[name], components);
    }
}

} // namespace opsift
