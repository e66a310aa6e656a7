#include "libpp/report/analysis/code_kind.h"

namespace opsift {

code_kind kind_of(const image& place, std::string_view raw_name) {
    if (place.kind == image_kind::kernel)
        return code_kind::kernel;

    // Memory with and without a map is one image in reports, so is_jit may be that of either. A data address
    // is named after its image, and that is no map's doing.
    const bool is_named = raw_name != no_symbols && raw_name != place.name;
    if (place.kind == image_kind::jit || (is_named && (place.is_jit || place.name == anonymous_image)))
        return code_kind::jit;
    if (place.kind == image_kind::library)
        return code_kind::libraries;
    return place.kind == image_kind::program ? code_kind::application : code_kind::other;
}

} // namespace opsift
