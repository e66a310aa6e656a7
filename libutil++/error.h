// The exception types. A message is complete, and names the file and the place where there is one.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string_view>

namespace opsift {

class error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// Memory or descriptors ran out. It is no `error`, so that code which steps over a bad file lets it pass.
class exhausted : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
    throw error(fmt::format(format, std::forward<Args>(args)...));
}

// Throws "WHAT: reason", the reason being that of errno: as `exhausted` if it is that, else as `error`.
[[noreturn]] void fail_errno(std::string_view what);

// For a failure that would otherwise be put up with: throws `exhausted` if the errno value `code` says so.
void fail_if_exhausted(int code, std::string_view what);

} // namespace opsift
