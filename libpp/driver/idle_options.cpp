#include "libpp/driver/idle_options.h"

#include <fmt/core.h>

#include <algorithm>

namespace opsift {

void warn_of_idle_options(const arguments& given, const chosen_inputs& inputs, const profile& samples,
                          diagnostics& messages) {
    const auto check = [&](std::string_view name, bool is_idle, std::string_view reason) {
        if (is_idle && given.has(name))
            messages.warn(fmt::format("warning: --{} has no effect, since {}", name, reason));
    };
    check("skip-damaged", !inputs.has_session(), "no OProfile session is read");
    check("session-dir", !inputs.spec.archive.empty(), "the archive has its own");
    const bool has_own_names =
        std::ranges::all_of(samples.images,
                            [](const image& entry) { return entry.offsets == addressing::named; }) &&
        std::ranges::all_of(samples.inputs, [](const input& source) { return source.side_files.empty(); });
    for (const char* name : {"root", "image-path", "trust-binaries"})
        check(name, has_own_names, "the profile has its own names and needs no binary");
}

} // namespace opsift
