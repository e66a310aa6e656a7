#include "libpp/read/text/tracepoint_format.h"

#include "libutil++/strings.h"
#include "libutil++/words.h"

namespace opsift {

using namespace text;

std::map<std::string, tracepoint_field> tracepoint_fields(std::string_view format) {
    std::map<std::string, tracepoint_field> fields;
    for (std::string_view line : split(format, '\n')) {
        line = trim(line);
        if (!skip(line, "field:"))
            continue;
        const std::string_view declaration = take_until(line, ';');
        std::string_view name = last_word(declaration);
        const auto number = [&](std::string_view key) {
            std::string_view rest = after(line, key);
            return parse_number<u16>(take_until(rest, ';')).value_or(0);
        };
        fields[std::string(take_until(name, '['))] = {number("offset:"), number("size:"),
                                                      declaration.starts_with("__data_loc")};
    }
    return fields;
}

} // namespace opsift
