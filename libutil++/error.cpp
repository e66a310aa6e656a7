#include "libutil++/error.h"

#include "libutil++/strings.h"

#include <cerrno>
#include <system_error>

namespace opsift {

std::string vformat_message(fmt::string_view format, fmt::format_args args) {
    std::string text = on_one_line(fmt::vformat(format, args));
    for (size_t at = 0; at < format.size(); ++at)
        if (format[at] == '\n')
            text[fmt::vformat(fmt::string_view(format.data(), at), args).size()] = '\n';
    return text;
}

void fail_errno(std::string_view what) {
    const int code = errno;
    fail_if_exhausted(code, what);
    fail("{}: {}", what, std::generic_category().message(code));
}

void fail_if_exhausted(int code, std::string_view what) {
    if (code == ENOMEM || code == EMFILE || code == ENFILE)
        throw exhausted(format_message("{}: {}", what, std::generic_category().message(code)));
}

} // namespace opsift
