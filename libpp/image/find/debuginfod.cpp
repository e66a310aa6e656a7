#include "libpp/image/find/debuginfod.h"

#include "config.h"
#include "libpp/image/elf/build_id.h"
#include "libpp/image/find/file_search.h"
#include "libutil++/error.h"
#include "libutil++/files/file.h"
#include "libutil++/shared_library.h"
#include "libutil++/strings.h"

#ifdef HAVE_DEBUGINFOD
#include <elfutils/debuginfod.h>
#endif
#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <memory>

namespace opsift {
namespace {

using std::chrono::seconds;
using std::chrono::steady_clock;

// The client's defaults.
constexpr int usual_timeout = 90;
constexpr int usual_retries = 2;
// How long a server may take to show that it is not the one that stalled.
constexpr seconds longest_probe{5};

struct question {
    std::string build_id;
    std::optional<downloader::artifact> kind; // or else a source file that no server has
    steady_clock::time_point deadline = steady_clock::time_point::max();
};

struct answer {
    std::optional<std::string> path;
    int problem = 0; // as errno
};

std::string setting(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

seconds timeout() {
    const int given = parse_number<int>(setting("DEBUGINFOD_TIMEOUT")).value_or(usual_timeout);
    return seconds(given > 0 ? given : usual_timeout);
}

void use_servers(const std::vector<std::string>& servers) {
    ::setenv("DEBUGINFOD_URLS", join(servers, " ").c_str(), 1);
}

// With no server to ask, the client does not look into its cache.
std::optional<std::string> find_in_cache(downloader::artifact kind, const std::string& build_id) {
    const std::string home = setting("HOME");
    const std::string caches = setting("XDG_CACHE_HOME");
    std::string cache = setting("DEBUGINFOD_CACHE_PATH");
    if (cache.empty())
        cache = home + "/.debuginfod_client_cache";
    if (!is_directory(cache))
        cache = (caches.empty() ? home + "/.cache" : caches) + "/debuginfod_client";
    return readable_file(fmt::format("{}/{}/{}", cache, build_id,
                                     kind == downloader::artifact::executable ? "executable" : "debuginfo"));
}

#ifdef HAVE_DEBUGINFOD

void* load_client() {
    return load_library("libdebuginfod.so.1");
}

#define FUNCTION(name) OPSIFT_FUNCTION_IN(load_client(), name)

answer ask(const question& asked) {
    errno = 0;
    const std::unique_ptr<debuginfod_client, decltype(&debuginfod_end)> client(FUNCTION(debuginfod_begin)(),
                                                                               FUNCTION(debuginfod_end));
    if (!client)
        return {.problem = errno == ENOMEM || errno == EMFILE ? errno : ENOSYS};
    steady_clock::time_point deadline = asked.deadline;
    FUNCTION(debuginfod_set_user_data)(client.get(), &deadline);
    // Without a callback of ours, the client shows its own progress if DEBUGINFOD_PROGRESS says so.
    if (asked.deadline != steady_clock::time_point::max())
        FUNCTION(debuginfod_set_progressfn)(client.get(), [](debuginfod_client* asking, long, long) {
            const auto* limit =
                static_cast<steady_clock::time_point*>(FUNCTION(debuginfod_get_user_data)(asking));
            return steady_clock::now() > *limit ? 1 : 0;
        });

    // A length of 0 says that the id is in hex.
    const auto* id = reinterpret_cast<const u8*>(asked.build_id.c_str());
    char* path = nullptr;
    int result = 0;
    if (!asked.kind) {
        // The name is new, so that the cache has no answer to it.
        const std::string name = fmt::format("/{}", steady_clock::now().time_since_epoch().count());
        result = FUNCTION(debuginfod_find_source)(client.get(), id, 0, name.c_str(), &path);
    } else if (asked.kind == downloader::artifact::executable) {
        result = FUNCTION(debuginfod_find_executable)(client.get(), id, 0, &path);
    } else {
        result = FUNCTION(debuginfod_find_debuginfo)(client.get(), id, 0, &path);
    }
    const descriptor file(result);
    const std::unique_ptr<char, decltype(&std::free)> owned(path, std::free);
    return file && path ? answer{path} : answer{.problem = -result};
}

#undef FUNCTION

#else

void* load_client() {
    return nullptr;
}

answer ask(const question& /*asked*/) {
    return {};
}

#endif

// The client takes a socket that it cannot open for a server that is down.
void check_descriptors() {
    constexpr size_t needed = 8;
    std::vector<descriptor> spare;
    while (spare.size() < needed)
        if (!spare.emplace_back(::open("/", O_PATH | O_CLOEXEC)))
            return fail_if_exhausted(errno, "debuginfod");
}

} // namespace

downloader::downloader(const std::string& urls, diagnostics& messages)
    : is_enabled_(!trim(urls).empty()), messages_(messages) {
    if (!is_enabled_)
        return;
    for (const std::string_view server : split(trim(urls), ' '))
        if (!server.empty())
            servers_.emplace_back(server);
    // The client would try again after a timeout too. We do after other failures.
    retries_ = parse_number<int>(setting("DEBUGINFOD_RETRY_LIMIT")).value_or(usual_retries);
    ::setenv("DEBUGINFOD_RETRY_LIMIT", "0", 1);
}

std::optional<std::string> downloader::fetch(artifact kind, const std::string& build_id) const {
    if (!is_enabled_ || !is_build_id(build_id))
        return std::nullopt;
    if (!library_.get(load_client)) {
#ifdef HAVE_DEBUGINFOD
        messages_.note("note: DEBUGINFOD_URLS is ignored: libdebuginfod is not installed.");
#else
        messages_.warn("warning: DEBUGINFOD_URLS is ignored: opsift was built without debuginfod.");
#endif
        return std::nullopt;
    }
    const std::scoped_lock lock(mutex_);
    if (servers_.empty())
        return find_in_cache(kind, build_id);
    messages_.progress("Asking debuginfod", 0, 0);
    for (int tries = 0;; ++tries) {
        const auto start = steady_clock::now();
        const answer got = ask({build_id, kind});
        if (got.path)
            return got.path;
        fail_if_exhausted(got.problem, "debuginfod");
        check_descriptors();
        if (got.problem == ENOSYS) {
            messages_.warn(
                "warning: DEBUGINFOD_URLS is ignored: libdebuginfod cannot start, as when it lacks libcurl.");
            return find_in_cache(kind, build_id);
        }
        // Of several servers' answers, the client passes on only one.
        if (got.problem == ETIME || steady_clock::now() - start >= timeout()) {
            drop_stalled_servers(build_id);
            return std::nullopt;
        }
        if (got.problem == ENOENT || tries >= retries_)
            return std::nullopt;
    }
}

void downloader::drop_stalled_servers(const std::string& build_id) const {
    const auto answers = [&](const std::string& server) {
        use_servers({server});
        const auto deadline = steady_clock::now() + std::min(timeout(), longest_probe);
        return ask({build_id, std::nullopt, deadline}).problem != ETIME && steady_clock::now() < deadline;
    };
    std::vector<std::string> working;
    std::vector<std::string> stalled;
    for (const std::string& server : servers_)
        (servers_.size() > 1 && answers(server) ? working : stalled).push_back(server);
    // One that stalls only in the middle of a file cannot be told from the rest.
    if (stalled.empty())
        std::swap(working, stalled);
    servers_ = std::move(working);
    use_servers(servers_);
    messages_.warn(
        fmt::format("warning: debuginfod: {} did not answer in time and is not asked again, so some "
                    "names or lines may be missing. DEBUGINFOD_TIMEOUT sets the seconds to wait.",
                    join(stalled, ", ")));
}

} // namespace opsift
