// Methods as a JVM's agent names them: the class's descriptor, the method, and the method's descriptor.
//     Ljava/lang/String;indexOf(I[[JLa/B;)Z~2  is  boolean java.lang.String.indexOf(int, long[][], a.B)~2
#include "libpp/image/demangle/forms.h"
#include "libutil++/words.h"

#include <algorithm>

namespace opsift {
namespace {

constexpr std::string_view primitive_codes = "BCDFIJSVZ";
constexpr std::string_view primitive_names[] = {"byte", "char",  "double", "float",  "int",
                                                "long", "short", "void",   "boolean"};

// Moves one type from the front of `descriptor` to `printed`.
bool take_type(std::string_view& descriptor, std::string& printed) {
    const size_t dimensions = descriptor.find_first_not_of('[');
    if (dimensions == text::nowhere)
        return false;
    descriptor.remove_prefix(dimensions);
    if (descriptor.front() == 'L') {
        const size_t end = descriptor.find(';');
        if (end == text::nowhere || end == 1)
            return false;
        std::ranges::replace_copy(descriptor.substr(1, end - 1), std::back_inserter(printed), '/', '.');
        descriptor.remove_prefix(end + 1);
    } else {
        const size_t primitive = primitive_codes.find(descriptor.front());
        if (primitive == text::nowhere)
            return false;
        printed += primitive_names[primitive];
        descriptor.remove_prefix(1);
    }
    for (size_t count = 0; count < dimensions; ++count)
        printed += "[]";
    return true;
}

bool spell_out(std::string_view name, std::string& printed) {
    const size_t open = name.find('(');
    const size_t close = name.find(')', open);
    if (close == text::nowhere)
        return false;
    std::string_view method = name.substr(0, open);
    std::string_view parameters = name.substr(open + 1, close - open - 1);
    std::string_view rest = name.substr(close + 1);

    if (!take_type(rest, printed) || !(rest.empty() || rest.starts_with('~')))
        return false;
    printed += ' ';
    if (!take_type(method, printed))
        return false;
    printed.append(".").append(method).append("(");
    while (!parameters.empty()) {
        if (parameters.starts_with('V') || !take_type(parameters, printed))
            return false;
        if (!parameters.empty())
            printed += ", ";
    }
    printed.append(")").append(rest);
    return true;
}

} // namespace

bool append_jvm_method(std::string_view name, std::string& printed) {
    if (!name.starts_with('L'))
        return false;
    const size_t start = printed.size();
    if (spell_out(name, printed))
        return true;
    printed.resize(start);
    return false;
}

} // namespace opsift
