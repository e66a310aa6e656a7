libutil___a_SOURCES += \
  libutil++/byte_cursor.h \
  libutil++/decompress.cpp libutil++/decompress.h \
  libutil++/diagnostics.cpp libutil++/diagnostics.h \
  libutil++/error.cpp libutil++/error.h \
  libutil++/file.cpp libutil++/file.h \
  libutil++/file_identity.h \
  libutil++/file_set.cpp libutil++/file_set.h \
  libutil++/file_status.cpp libutil++/file_status.h \
  libutil++/gzip.cpp libutil++/gzip.h \
  libutil++/hash.h \
  libutil++/ids.h \
  libutil++/input_stream.cpp libutil++/input_stream.h \
  libutil++/key_sort.cpp libutil++/key_sort.h \
  libutil++/output.cpp libutil++/output.h \
  libutil++/parallel.cpp libutil++/parallel.h \
  libutil++/pattern.cpp libutil++/pattern.h \
  libutil++/permissions.cpp libutil++/permissions.h \
  libutil++/prefetch.h \
  libutil++/resolve_path.cpp libutil++/resolve_path.h \
  libutil++/string_pool.cpp libutil++/string_pool.h \
  libutil++/strings.cpp libutil++/strings.h \
  libutil++/text_buffer.h \
  libutil++/unfinished.cpp libutil++/unfinished.h \
  libutil++/words.h
opsift_tests_SOURCES += libutil++/decompress_test.cpp libutil++/utilities_test.cpp
