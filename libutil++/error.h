// The exception types. A message is complete, and names the file and the place where there is one.
#pragma once

#include "libutil++/formatting.h"

#include <stdexcept>
#include <string>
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

// Only the format breaks lines. The arguments may be names from a profile, which must not start one.
std::string vformat_message(fmt::string_view format, fmt::format_args args);

// The filters leave no sample.
class nothing_selected : public error {
public:
    using error::error;
};

template <class... Args>
std::string format_message(fmt::format_string<Args...> format, Args&&... args) {
    return vformat_message(text_of_format(format), fmt::make_format_args(args...));
}

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
    throw error(vformat_message(text_of_format(format), fmt::make_format_args(args...)));
}

// Throws "WHAT: reason", the reason being that of errno: as `exhausted` if it is that, else as `error`.
[[noreturn]] void fail_errno(std::string_view what);

// For a failure that would otherwise be put up with: throws `exhausted` if the errno value `code` says so.
void fail_if_exhausted(int code, std::string_view what);

} // namespace opsift
