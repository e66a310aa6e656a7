// The standard library's types as a programmer writes them.
#include "libpp/image/demangle/forms.h"

namespace opsift {

void simplify_standard_types(std::string& printed, size_t start) {
    const std::string name = printed.substr(start);
    printed.resize(start);
    for (std::string_view rest = name; !rest.empty();) {
        const bool starts_word = printed.size() == start || !is_identifier_letter(printed.back());
        if (starts_word && rest.starts_with("std::")) {
            rest.remove_prefix(5);
        } else if (rest.starts_with("(anonymous namespace)::")) {
            rest.remove_prefix(23);
        } else {
            if (!rest.starts_with(" >") || !printed.ends_with('>'))
                printed += rest.front();
            rest.remove_prefix(1);
        }
    }
}

} // namespace opsift
