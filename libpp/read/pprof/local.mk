product_files += \
  libpp/read/pprof/frame_filter.cpp libpp/read/pprof/frame_filter.h \
  libpp/read/pprof/messages.cpp libpp/read/pprof/messages.h \
  libpp/read/pprof/pprof_excerpt.cpp libpp/read/pprof/pprof_excerpt.h \
  libpp/read/pprof/pprof_reader.cpp libpp/read/pprof/pprof_reader.h

test_files += \
  libpp/read/pprof/pprof_reader_test.cpp
