// Numbers distinct keys in the order in which they first come.
#pragma once

#include "libutil++/hash.h"
#include "libutil++/ids.h"

#include <vector>

namespace opsift {

template <class Key, class Map = hash_map<Key, u32>>
class numbering {
public:
    u32 add(const Key& key) {
        const auto [found, is_new] = numbers_.try_emplace(key, keys_.size());
        if (is_new)
            keys_.push_back(key);
        return found->second;
    }
    const std::vector<Key>& keys() const { return keys_; }

private:
    std::vector<Key> keys_;
    Map numbers_;
};

using text_numbering = numbering<std::string_view, text_map<std::string_view, u32>>;

} // namespace opsift
