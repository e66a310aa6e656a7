product_files += \
  libpp/read/atp/atp_reader.cpp libpp/read/atp/atp_reader.h \
  libpp/read/atp/trace.cpp libpp/read/atp/trace.h

test_files += \
  libpp/read/atp/atp_reader_test.cpp
