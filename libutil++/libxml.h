// The functions of libxml2. With the libraries under it, it would be a sixth of a small report's time.
#pragma once

#include "config.h"
#include "libutil++/error.h"
#include "libutil++/shared_library.h"

#include <libxml/parser.h>
#include <libxml/xmlwriter.h>

namespace opsift {

inline void* libxml() {
    void* library = load_library(LIBXML_SONAME);
    if (!library)
        fail("XML needs the library {}, which is not installed", LIBXML_SONAME);
    return library;
}

// Each use looks its function up once.
#define LIBXML(name)                                                                                         \
    [] {                                                                                                     \
        static const auto function = OPSIFT_FUNCTION_IN(libxml(), name);                                     \
        return function;                                                                                     \
    }()

} // namespace opsift
