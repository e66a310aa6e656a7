#include "libutil++/shared_library.h"

#include "libutil++/error.h"

#include <dlfcn.h>

#include <cerrno>

namespace opsift {

void* load_library(const char* name) {
    if (void* library = ::dlopen(name, RTLD_NOW | RTLD_LOCAL))
        return library;
    // The loader gives its reason only in words.
    const std::string reason = ::dlerror();
    if (reason.find("failed to map") != std::string::npos || reason.find("allocate") != std::string::npos)
        fail_if_exhausted(ENOMEM, name);
    if (reason.find("open files") != std::string::npos)
        fail_if_exhausted(EMFILE, name);
    return nullptr;
}

void* find_in_library(void* library, const char* name) {
    void* found = ::dlsym(library, name);
    if (!found)
        fail("an installed library lacks the function {}", name);
    return found;
}

} // namespace opsift
