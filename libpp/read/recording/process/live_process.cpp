#include "libpp/read/recording/process/live_process.h"

#include "libpp/read/recording/process/evidence.h"
#include "libutil++/error.h"
#include "libutil++/files/file.h"
#include "libutil++/strings.h"

#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <vector>

namespace opsift::perf {
namespace {

std::string read_about(i32 pid, std::string_view name) {
    try {
        return try_read_file(fmt::format("/proc/{}/{}", pid, name)).value_or("");
    } catch (const error&) {
        return {};
    }
}

file_identity identity_of(const std::string& path) {
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 ? file_identity{status.st_dev, status.st_ino} : file_identity();
}

struct live_mapping {
    u64 start = 0;
    u64 end = 0;
    file_identity file;
    std::string_view path;
};

// A line is `START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH`.
template <class Test>
bool has_mapping(i32 pid, const Test& passes) {
    const std::string lines = read_about(pid, "maps");
    return std::ranges::any_of(split(lines, '\n'), [&](std::string_view line) {
        const auto number = [&](char end, int base) {
            return parse_number(take_until(line, end), base).value_or(0);
        };
        live_mapping found{number('-', 16), number(' ', 16)};
        take_until(line, ' ');
        take_until(line, ' ');
        const auto high = static_cast<u32>(number(':', 16));
        const auto low = static_cast<u32>(number(' ', 16));
        found.file = {makedev(high, low), number(' ', 10)};
        found.path = trim(line);
        return passes(found);
    });
}

} // namespace

std::string root_of(i32 pid) {
    return fmt::format("/proc/{}/root", pid);
}

std::optional<std::pair<file_identity, file_identity>> foreign_view_of(i32 pid) {
    const file_identity root = identity_of(root_of(pid));
    if (!root.is_known())
        return std::nullopt;
    const std::pair view(root, identity_of(fmt::format("/proc/{}/ns/mnt", pid)));
    if (view == std::pair(identity_of("/"), identity_of("/proc/self/ns/mnt")))
        return std::nullopt;
    return view;
}

std::optional<i32> inner_pid_of(i32 pid) {
    const std::string status = read_about(pid, "status");
    for (const std::string_view line : split(status, '\n'))
        if (line.starts_with("NSpid:"))
            return parse_number<i32>(line.substr(line.rfind('\t') + 1));
    return std::nullopt;
}

std::optional<i64> start_time_of(i32 pid) {
    constexpr size_t fields_after_name = 20;
    const std::string line = read_about(pid, "stat");
    const auto fields = split(std::string_view(line).substr(line.rfind(')') + 1), ' ');
    const auto ticks =
        fields.size() > fields_after_name ? parse_number<i64>(fields[fields_after_name]) : std::nullopt;
    if (!ticks)
        return std::nullopt;
    // File times lag by up to a tick.
    return start_of_clock(CLOCK_BOOTTIME) + (*ticks - 2) * (1'000'000'000 / ::sysconf(_SC_CLK_TCK));
}

bool maps_file(i32 pid, const file_identity& file) {
    return has_mapping(pid, [&](const live_mapping& found) {
        return found.file.inode == file.inode && found.file.device == file.device &&
               !found.path.ends_with(" (deleted)");
    });
}

bool maps_at(i32 pid, u64 address, const std::string& path) {
    return has_mapping(pid, [&](const live_mapping& found) {
        return found.start <= address && address < found.end &&
               base_name(found.path).starts_with(base_name(path));
    });
}

} // namespace opsift::perf
