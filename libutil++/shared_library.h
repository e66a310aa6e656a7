// Libraries that are loaded only when they are needed, since one that is linked is paid for on each run.
#pragma once

namespace opsift {

// Null if it is not installed; throws if memory or descriptors ran out. It is never unloaded, since libraries
// leave handlers behind. Later calls find it.
void* load_library(const char* name);

void* find_in_library(void* library, const char* name);

// A pointer to a function of that library, with the type that its header declares.
#define OPSIFT_FUNCTION_IN(library, name) reinterpret_cast<decltype(&(name))>(find_in_library(library, #name))

} // namespace opsift
