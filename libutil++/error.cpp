#include "libutil++/error.h"

#include <cerrno>
#include <system_error>

namespace opsift {

void fail_errno(std::string_view what) {
    const int code = errno;
    fail_if_exhausted(code, what);
    fail("{}: {}", what, std::generic_category().message(code));
}

void fail_if_exhausted(int code, std::string_view what) {
    if (code == ENOMEM || code == EMFILE || code == ENFILE)
        throw exhausted(fmt::format("{}: {}", what, std::generic_category().message(code)));
}

} // namespace opsift
