libpp_a_SOURCES += \
  libpp/read/perf/address_map.cpp libpp/read/perf/address_map.h \
  libpp/read/perf/chain_finder.cpp libpp/read/perf/chain_finder.h \
  libpp/read/perf/changes.cpp libpp/read/perf/changes.h \
  libpp/read/perf/deferred_chains.cpp libpp/read/perf/deferred_chains.h \
  libpp/read/perf/dwarf_expression.cpp libpp/read/perf/dwarf_expression.h \
  libpp/read/perf/event_table.cpp libpp/read/perf/event_table.h \
  libpp/read/perf/evidence.cpp libpp/read/perf/evidence.h \
  libpp/read/perf/file_header.cpp libpp/read/perf/file_header.h \
  libpp/read/perf/frame_guess.cpp libpp/read/perf/frame_guess.h \
  libpp/read/perf/frame_rules.cpp libpp/read/perf/frame_rules.h \
  libpp/read/perf/group_reads.cpp libpp/read/perf/group_reads.h \
  libpp/read/perf/jit_code.cpp libpp/read/perf/jit_code.h \
  libpp/read/perf/jit_files.cpp libpp/read/perf/jit_files.h \
  libpp/read/perf/live_process.cpp libpp/read/perf/live_process.h \
  libpp/read/perf/jit_lines.cpp libpp/read/perf/jit_lines.h \
  libpp/read/perf/locator.cpp libpp/read/perf/locator.h \
  libpp/read/perf/mapped_files.cpp libpp/read/perf/mapped_files.h \
  libpp/read/perf/losses.h \
  libpp/read/perf/metadata.cpp libpp/read/perf/metadata.h \
  libpp/read/perf/off_cpu.cpp libpp/read/perf/off_cpu.h \
  libpp/read/perf/perf_reader.cpp libpp/read/perf/perf_reader.h \
  libpp/read/perf/pipeline.cpp libpp/read/perf/pipeline.h \
  libpp/read/perf/processes.cpp libpp/read/perf/processes.h \
  libpp/read/perf/record_stream.cpp libpp/read/perf/record_stream.h \
  libpp/read/perf/recording.cpp libpp/read/perf/recording.h \
  libpp/read/perf/records.h \
  libpp/read/perf/sample_counter.cpp libpp/read/perf/sample_counter.h \
  libpp/read/perf/sample_decoder.cpp libpp/read/perf/sample_decoder.h \
  libpp/read/perf/scanner.cpp libpp/read/perf/scanner.h \
  libpp/read/perf/site_images.cpp libpp/read/perf/site_images.h \
  libpp/read/perf/sites.cpp libpp/read/perf/sites.h \
  libpp/read/perf/sums.cpp libpp/read/perf/sums.h \
  libpp/read/perf/timeline.h \
  libpp/read/perf/tracing_data.cpp libpp/read/perf/tracing_data.h \
  libpp/read/perf/unwinder.cpp libpp/read/perf/unwinder.h \
  libpp/read/perf/wire.h

opsift_tests_SOURCES += \
  libpp/read/perf/chain_finder_test.cpp \
  libpp/read/perf/containers_test.cpp \
  libpp/read/perf/evidence_test.cpp \
  libpp/read/perf/processes_test.cpp \
  libpp/read/perf/record_modes_test.cpp \
  libpp/read/perf/unwinder_test.cpp
