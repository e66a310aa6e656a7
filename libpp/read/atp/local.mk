libpp_a_SOURCES += \
  libpp/read/atp/atp_reader.cpp libpp/read/atp/atp_reader.h \
  libpp/read/atp/trace.cpp libpp/read/atp/trace.h

opsift_tests_SOURCES += \
  libpp/read/atp/atp_reader_test.cpp
