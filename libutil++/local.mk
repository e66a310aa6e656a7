product_files += \
  libutil++/byte_cursor.h \
  libutil++/clone_suffix.cpp libutil++/clone_suffix.h \
  libutil++/crew.cpp libutil++/crew.h \
  libutil++/diagnostics.cpp libutil++/diagnostics.h \
  libutil++/error.cpp libutil++/error.h \
  libutil++/formatting.h \
  libutil++/function_name.cpp libutil++/function_name.h \
  libutil++/hash.h \
  libutil++/ids.h \
  libutil++/key_sort.cpp libutil++/key_sort.h \
  libutil++/libxml.h \
  libutil++/nearest.cpp libutil++/nearest.h \
  libutil++/name_cutter.cpp libutil++/name_cutter.h \
  libutil++/numbering.h \
  libutil++/once.h \
  libutil++/parallel.cpp libutil++/parallel.h \
  libutil++/pattern.cpp libutil++/pattern.h \
  libutil++/prefetch.h \
  libutil++/shared_library.cpp libutil++/shared_library.h \
  libutil++/string_pool.cpp libutil++/string_pool.h \
  libutil++/strings.cpp libutil++/strings.h \
  libutil++/text_buffer.h \
  libutil++/unit_start.h \
  libutil++/width.cpp libutil++/width.h \
  libutil++/words.h

test_files += \
  libutil++/utilities_test.cpp

include libutil++/files/local.mk
