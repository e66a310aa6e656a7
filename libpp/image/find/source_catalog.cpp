#include "libpp/image/find/source_catalog.h"

#include <algorithm>

namespace opsift {

const std::string_view* source_catalog::add(std::string_view path, source_mention mention) {
    const std::scoped_lock lock(mutex_);
    auto file = files_.find(path);
    if (file == files_.end())
        file = files_.try_emplace(bytes_.keep(path)).first;
    if (std::ranges::find(file->second, mention) == file->second.end())
        file->second.push_back({mention.owner, bytes_.keep(mention.checksum)});
    return &file->first;
}

std::vector<source_mention> source_catalog::mentions_of(std::string_view path) const {
    const std::scoped_lock lock(mutex_);
    const auto file = files_.find(path);
    return file == files_.end() ? std::vector<source_mention>() : file->second;
}

} // namespace opsift
