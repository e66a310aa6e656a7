#include "libpp/image/demangle/demangle.h"

#include "libpp/image/demangle/forms.h"

#include <algorithm>

namespace opsift {
namespace {

// A function's name, and what linkers and profilers put around it.
struct name_parts {
    std::string_view module; // libc.so.6` or libc.so.6!
    std::string_view function;
    std::string_view rest; // @@VERSION, @plt, +0x10, (libc.so.6)
};

bool looks_mangled(std::string_view name) {
    return name.starts_with("_Z") || name.starts_with("_R");
}

name_parts take_apart(std::string_view name) {
    size_t begin = 0;
    if (const size_t mark = looks_mangled(name) ? std::string_view::npos : name.find_first_of("`!(< ");
        mark != std::string_view::npos &&
        (name[mark] == '`' || (name[mark] == '!' && looks_mangled(name.substr(mark + 1)))))
        begin = mark + 1;
    const std::string_view function = name.substr(begin);
    size_t end = std::min(function.find('@'), function.size());
    if (looks_mangled(function))
        end = std::min({end, function.find('+'), function.find(' ')});
    return {name.substr(0, begin), function.substr(0, end), function.substr(end)};
}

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
    const auto [module, function, rest] = take_apart(name);
    printed += module;

    const size_t start = printed.size();
    // On 64-bit PowerPC a function's code is named with a dot before the name of its descriptor. On macOS
    // every name has an underscore more.
    const bool has_mark = function.starts_with('.') || (is_given && function.starts_with("__Z"));
    const bool was_mangled = append_demangled(function.substr(has_mark ? 1 : 0), printed);
    const bool was_signature = !was_mangled && !is_given && append_jvm_method(function, printed);
    if (!was_mangled && !was_signature && !(is_given && append_half_demangled(function, printed)))
        printed += function;

    if (mode == demangling::smart && was_mangled)
        simplify_standard_types(printed, start);
    else if (mode == demangling::short_names && !is_jit && !was_signature)
        keep_part(printed, start, own_name(std::string_view(printed).substr(start)));
    printed += rest;
}

} // namespace opsift
