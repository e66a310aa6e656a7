product_files += \
  libutil++/files/cpu_quota.cpp libutil++/files/cpu_quota.h \
  libutil++/files/whole_file.cpp libutil++/files/whole_file.h \
  libutil++/files/decompress.cpp libutil++/files/decompress.h \
  libutil++/files/file.cpp libutil++/files/file.h \
  libutil++/files/file_identity.h \
  libutil++/files/file_set.cpp libutil++/files/file_set.h \
  libutil++/files/file_status.cpp libutil++/files/file_status.h \
  libutil++/files/gzip.cpp libutil++/files/gzip.h \
  libutil++/files/input_stream.cpp libutil++/files/input_stream.h \
  libutil++/files/output.cpp libutil++/files/output.h \
  libutil++/files/permissions.cpp libutil++/files/permissions.h \
  libutil++/files/resolve_path.cpp libutil++/files/resolve_path.h \
  libutil++/files/unfinished.cpp libutil++/files/unfinished.h

test_files += \
  libutil++/files/decompress_test.cpp
