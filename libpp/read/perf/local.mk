product_files += \
  libpp/read/perf/block_reader.cpp libpp/read/perf/block_reader.h \
  libpp/read/perf/changes.cpp libpp/read/perf/changes.h \
  libpp/read/perf/file_header.cpp libpp/read/perf/file_header.h \
  libpp/read/perf/file_writer.cpp libpp/read/perf/file_writer.h \
  libpp/read/perf/history_excerpt.cpp libpp/read/perf/history_excerpt.h \
  libpp/read/perf/metadata.cpp libpp/read/perf/metadata.h \
  libpp/read/perf/perf_excerpt.cpp libpp/read/perf/perf_excerpt.h \
  libpp/read/perf/perf_reader.cpp libpp/read/perf/perf_reader.h \
  libpp/read/perf/record_block.h \
  libpp/read/perf/record_loop.cpp libpp/read/perf/record_loop.h \
  libpp/read/perf/record_stream.cpp libpp/read/perf/record_stream.h \
  libpp/read/perf/record_window.cpp libpp/read/perf/record_window.h \
  libpp/read/perf/sample_decoder.cpp libpp/read/perf/sample_decoder.h \
  libpp/read/perf/sample_tail.h \
  libpp/read/perf/sample_writer.cpp libpp/read/perf/sample_writer.h \
  libpp/read/perf/scanner.cpp libpp/read/perf/scanner.h \
  libpp/read/perf/tracing_data.cpp libpp/read/perf/tracing_data.h

test_files += \
  libpp/read/perf/containers_test.cpp \
  libpp/read/perf/record_modes_test.cpp
