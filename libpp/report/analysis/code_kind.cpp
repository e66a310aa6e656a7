#include "libpp/report/analysis/code_kind.h"

#include "libpp/model/image_names.h"
#include "libutil++/strings.h"

namespace opsift {
namespace {

// "libm.so" and "libm.so.6" both have the extension ".so".
bool has_extension(std::string_view file, std::string_view extension) {
    return file.ends_with(extension) || file.find(std::string(extension) + '.') != std::string_view::npos;
}

bool is_kernel(const image& place, std::string_view file) {
    return place.is_kernel || place.name == kallsyms_image || file.starts_with("vmlinux") ||
           file == "no-vmlinux" || has_extension(file, ".ko") || file.starts_with("bpf_prog_");
}

// As perf.data, perf script and OProfile sessions call memory that no file describes.
bool is_memory(std::string_view name) {
    return (name.starts_with('[') && name.ends_with(']')) || name.starts_with("//anon") ||
           name.find(" (tgid:") != std::string_view::npos;
}

} // namespace

code_kind kind_of(const image& place, std::string_view raw_name) {
    const std::string_view file = base_name(place.name);
    if (is_kernel(place, file))
        return code_kind::kernel;

    // Memory with and without a map is one image in reports, so is_jit may be that of either. A data address
    // is named after its image, and that is no map's doing.
    const bool is_named = raw_name != no_symbols && raw_name != place.name;
    if (is_jit_file(file) || (is_named && (place.is_jit || place.name == "[anon]")))
        return code_kind::jit;
    if (has_extension(file, ".so") || file.starts_with(vdso_image) || file == "[ocl]" || file == "[hsa]")
        return code_kind::libraries;
    return is_memory(place.name) ? code_kind::other : code_kind::application;
}

} // namespace opsift
