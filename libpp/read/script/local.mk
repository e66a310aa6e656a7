libpp_a_SOURCES += \
  libpp/read/script/address_resolver.cpp libpp/read/script/address_resolver.h \
  libpp/read/script/frame_table.cpp libpp/read/script/frame_table.h \
  libpp/read/script/header_comments.cpp libpp/read/script/header_comments.h \
  libpp/read/script/later_fields.cpp libpp/read/script/later_fields.h \
  libpp/read/script/layout.cpp libpp/read/script/layout.h \
  libpp/read/script/location.cpp libpp/read/script/location.h \
  libpp/read/script/perf_messages.cpp libpp/read/script/perf_messages.h \
  libpp/read/script/printed_excerpt.cpp libpp/read/script/printed_excerpt.h \
  libpp/read/script/printed_records.cpp libpp/read/script/printed_records.h \
  libpp/read/script/sample_line.cpp libpp/read/script/sample_line.h \
  libpp/read/script/script_reader.cpp libpp/read/script/script_reader.h
opsift_tests_SOURCES += libpp/read/script/script_reader_test.cpp
