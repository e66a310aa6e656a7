#include "libutil++/files/cpu_quota.h"

#include "libutil++/files/file.h"
#include "libutil++/strings.h"

#include <sched.h>

#include <algorithm>
#include <thread>

namespace opsift {
namespace {

// No limit is written as `max` in version 2 of control groups, and as -1 in version 1.
std::optional<u64> quota_of_group(const std::string& folder, bool is_version_2) {
    const auto read = [&](const char* name) { return try_read_file(folder + name).value_or(""); };
    const std::string text = read(is_version_2 ? "/cpu.max" : "/cpu.cfs_quota_us");
    std::string_view rest = trim(text);
    const std::optional<u64> quota = parse_number(take_until(rest, ' '));
    if (!quota)
        return std::nullopt;
    const u64 period = parse_number(is_version_2 ? rest : trim(read("/cpu.cfs_period_us"))).value_or(0);
    return period == 0 ? std::nullopt : std::optional((*quota + period - 1) / period);
}

} // namespace

std::optional<unsigned> cpu_quota(const std::string& root) {
    constexpr u64 unlimited = ~u32{0};
    u64 least = unlimited;
    // Each line is `NUMBER:CONTROLLERS:PATH`. Version 2 has no controllers there.
    const std::string groups = try_read_file(root + "/proc/self/cgroup").value_or("");
    for (std::string_view path : split(groups, '\n')) {
        take_until(path, ':');
        const std::string_view controllers = take_until(path, ':');
        if (path.empty() || (!controllers.empty() && std::ranges::count(split(controllers, ','), "cpu") == 0))
            continue;
        const std::string top = root + (controllers.empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
        // A container may have only its own group there, at the top.
        for (path = path == "/" ? "" : path;;
             path = path.substr(0, std::max<size_t>(path.rfind('/') + 1, 1) - 1)) {
            least = std::min(
                least, quota_of_group(top + std::string(path), controllers.empty()).value_or(unlimited));
            if (path.empty())
                break;
        }
    }
    return least == unlimited ? std::nullopt : std::optional(std::max(1U, static_cast<unsigned>(least)));
}

workers usable_workers() {
    cpu_set_t cpus;
    const unsigned count = sched_getaffinity(0, sizeof cpus, &cpus) == 0
                               ? static_cast<unsigned>(CPU_COUNT(&cpus))
                               : std::max(1U, std::thread::hardware_concurrency());
    return {std::min(count, cpu_quota().value_or(count))};
}

} // namespace opsift
