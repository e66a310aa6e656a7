// Comes first in each unit of compilation; see units.mk.
#pragma once

// GCC takes any file that is included for a header, where a member's type should not be local to the file.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif
