libpp_a_SOURCES += \
  libpp/read/text/chunks.cpp libpp/read/text/chunks.h \
  libpp/read/text/digest.h \
  libpp/read/text/lines.cpp libpp/read/text/lines.h

opsift_tests_SOURCES += \
  libpp/read/text/chunks_test.cpp
