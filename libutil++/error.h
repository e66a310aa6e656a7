// The one exception type. Its message is complete, and names the file and the place where there is one.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string_view>

namespace opsift {

class error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
    throw error(fmt::format(format, std::forward<Args>(args)...));
}

// Throws "WHAT: reason", the reason being that of errno.
[[noreturn]] void fail_errno(std::string_view what);

} // namespace opsift
