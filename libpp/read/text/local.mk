libpp_a_SOURCES += \
  libpp/read/text/chunks.cpp libpp/read/text/chunks.h \
  libpp/read/text/lines.cpp libpp/read/text/lines.h \
  libpp/read/text/words.h
