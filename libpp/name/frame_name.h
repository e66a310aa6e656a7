// The name of a symbol in stacks.
#pragma once

#include "libpp/name/symbol_list.h"
#include "libutil++/strings.h"

namespace opsift {

// Code without a name is called after its image, "[libc.so.6]", so that libraries stay apart.
inline std::string frame_name(const profile& samples, const symbol& entry) {
    const std::string& path = samples.images[entry.image].name;
    if (entry.kind == symbol_kind::named || path == unknown_image)
        return std::string(entry.name);
    const std::string name(base_name(path));
    return name.starts_with('[') && name.ends_with(']') ? name : '[' + name + ']';
}

} // namespace opsift
