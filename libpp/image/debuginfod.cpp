#include "libpp/image/debuginfod.h"

#include "config.h"
#include "libpp/image/build_id.h"
#include "libutil++/file.h"
#include "libutil++/strings.h"

#ifdef HAVE_DEBUGINFOD
#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#endif

#include <cstdlib>
#include <memory>

namespace opsift {
namespace {

#ifdef HAVE_DEBUGINFOD

// It is never unloaded, since it and the libraries under it leave handlers behind.
void* load_library() {
    return ::dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_LOCAL);
}

std::optional<std::string> download(void* library, const char* function, const std::string& build_id) {
    const auto begin = reinterpret_cast<decltype(&debuginfod_begin)>(::dlsym(library, "debuginfod_begin"));
    const auto end = reinterpret_cast<decltype(&debuginfod_end)>(::dlsym(library, "debuginfod_end"));
    const auto find = reinterpret_cast<decltype(&debuginfod_find_debuginfo)>(::dlsym(library, function));
    if (!begin || !end || !find)
        return std::nullopt;
    const std::unique_ptr<debuginfod_client, decltype(end)> client(begin(), end);
    if (!client)
        return std::nullopt;
    char* path = nullptr;
    // A length of 0 says that the id is in hex.
    const descriptor file(find(client.get(), reinterpret_cast<const u8*>(build_id.c_str()), 0, &path));
    const std::unique_ptr<char, decltype(&std::free)> owned(path, std::free);
    return file && path ? std::optional<std::string>(path) : std::nullopt;
}

#else

void* load_library() {
    return nullptr;
}

std::optional<std::string> download(void* /*library*/, const char* /*function*/, const std::string& /*id*/) {
    return std::nullopt;
}

#endif

} // namespace

downloader::downloader(const std::string& urls, diagnostics& messages)
    : is_enabled_(!trim(urls).empty()), messages_(messages) {}

std::optional<std::string> downloader::fetch(artifact kind, const std::string& build_id) const {
    if (!is_enabled_ || !is_build_id(build_id))
        return std::nullopt;
    void* library = library_.get(load_library);
    if (!library) {
#ifdef HAVE_DEBUGINFOD
        messages_.note("note: DEBUGINFOD_URLS is ignored: libdebuginfod is not installed.");
#else
        messages_.warn("warning: DEBUGINFOD_URLS is ignored: opsift was built without debuginfod.");
#endif
        return std::nullopt;
    }
    const std::scoped_lock lock(mutex_);
    messages_.progress("Asking debuginfod", 0, 0);
    return download(library,
                    kind == artifact::executable ? "debuginfod_find_executable" : "debuginfod_find_debuginfo",
                    build_id);
}

} // namespace opsift
