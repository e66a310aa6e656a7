#include "libutil++/error.h"

#include <cerrno>
#include <system_error>

namespace opsift {

void fail_errno(std::string_view what) {
    const int code = errno;
    fail("{}: {}", what, std::generic_category().message(code));
}

} // namespace opsift
