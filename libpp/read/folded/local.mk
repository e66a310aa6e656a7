libpp_a_SOURCES += \
  libpp/read/folded/folded_reader.cpp libpp/read/folded/folded_reader.h

opsift_tests_SOURCES += \
  libpp/read/folded/folded_reader_test.cpp
