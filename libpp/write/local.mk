product_files += \
  libpp/write/abi.cpp libpp/write/abi.h \
  libpp/write/archive.cpp libpp/write/archive.h \
  libpp/write/folders.cpp libpp/write/folders.h \
  libpp/write/gmon.cpp libpp/write/gmon.h \
  libpp/write/sample_table.cpp libpp/write/sample_table.h \
  libpp/write/session_export.cpp libpp/write/session_export.h \
  libpp/write/session_layout.cpp libpp/write/session_layout.h \
  libpp/write/session_writer.cpp libpp/write/session_writer.h

test_files += \
  libpp/write/sample_table_test.cpp
