product_files += \
  libpp/read/callgrind/callgrind_reader.cpp libpp/read/callgrind/callgrind_reader.h \
  libpp/read/callgrind/counts.cpp libpp/read/callgrind/counts.h

test_files += \
  libpp/read/callgrind/callgrind_reader_test.cpp
