libpp_a_SOURCES += \
  libpp/read/perf/excerpt/change_log.cpp libpp/read/perf/excerpt/change_log.h \
  libpp/read/perf/excerpt/file_writer.cpp libpp/read/perf/excerpt/file_writer.h \
  libpp/read/perf/excerpt/perf_excerpt.cpp libpp/read/perf/excerpt/perf_excerpt.h \
  libpp/read/perf/excerpt/sample_selection.cpp libpp/read/perf/excerpt/sample_selection.h \
  libpp/read/perf/excerpt/sample_writer.cpp libpp/read/perf/excerpt/sample_writer.h \
  libpp/read/perf/excerpt/sections.cpp libpp/read/perf/excerpt/sections.h
