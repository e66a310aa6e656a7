product_files += \
  libpp/read/script/address_resolver.cpp libpp/read/script/address_resolver.h \
  libpp/read/script/frame_table.cpp libpp/read/script/frame_table.h \
  libpp/read/script/layout.cpp libpp/read/script/layout.h \
  libpp/read/script/perf_messages.cpp libpp/read/script/perf_messages.h \
  libpp/read/script/script_reader.cpp libpp/read/script/script_reader.h

test_files += \
  libpp/read/script/script_reader_test.cpp
