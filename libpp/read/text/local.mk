product_files += \
  libpp/read/text/chunks.cpp libpp/read/text/chunks.h \
  libpp/read/text/digest.h \
  libpp/read/text/lines.cpp libpp/read/text/lines.h \
  libpp/read/text/tracepoint_format.cpp libpp/read/text/tracepoint_format.h

test_files += \
  libpp/read/text/chunks_test.cpp
