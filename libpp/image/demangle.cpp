#include "libpp/image/demangle.h"

#include "libpp/image/demangle/forms.h"

namespace opsift {
namespace {

constexpr std::string_view plt_suffix = "@plt";

// Replaces what `printed` holds from `start` on by `part`, which lies within that.
void keep_part(std::string& printed, size_t start, std::string_view part) {
    const auto first = static_cast<size_t>(part.data() - printed.data());
    printed.resize(first + part.size());
    printed.erase(start, first - start);
}

} // namespace

void demangle(std::string_view name, demangling mode, bool is_given, bool is_jit, std::string& printed) {
    if (mode == demangling::none) {
        printed += name;
        return;
    }
    const bool is_plt = name.ends_with(plt_suffix);
    if (is_plt)
        name.remove_suffix(plt_suffix.size());

    const size_t start = printed.size();
    // On 64-bit PowerPC a function's code is named with a dot before the name of its descriptor.
    const bool was_mangled = append_demangled(name.starts_with('.') ? name.substr(1) : name, printed);
    const bool was_signature = !was_mangled && !is_given && append_jvm_method(name, printed);
    if (!was_mangled && !was_signature)
        printed += name;

    if (mode == demangling::smart && was_mangled)
        simplify_standard_types(printed, start);
    else if (mode == demangling::short_names && !is_jit && !was_signature)
        keep_part(printed, start, own_name(std::string_view(printed).substr(start)));
    if (is_plt)
        printed += plt_suffix;
}

} // namespace opsift
