libpp_a_SOURCES += \
  libpp/read/pprof/messages.cpp libpp/read/pprof/messages.h \
  libpp/read/pprof/pprof_reader.cpp libpp/read/pprof/pprof_reader.h
