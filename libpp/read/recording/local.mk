product_files += \
  libpp/read/recording/branch_sums.h \
  libpp/read/recording/change_log.cpp libpp/read/recording/change_log.h \
  libpp/read/recording/deferred_chains.cpp libpp/read/recording/deferred_chains.h \
  libpp/read/recording/event_table.cpp libpp/read/recording/event_table.h \
  libpp/read/recording/group_reads.cpp libpp/read/recording/group_reads.h \
  libpp/read/recording/history_log.cpp libpp/read/recording/history_log.h \
  libpp/read/recording/losses.h \
  libpp/read/recording/off_cpu.cpp libpp/read/recording/off_cpu.h \
  libpp/read/recording/recording.cpp libpp/read/recording/recording.h \
  libpp/read/recording/sample_counter.cpp libpp/read/recording/sample_counter.h \
  libpp/read/recording/sample_selection.cpp libpp/read/recording/sample_selection.h \
  libpp/read/recording/site_images.cpp libpp/read/recording/site_images.h \
  libpp/read/recording/wire.h

include libpp/read/recording/process/local.mk
include libpp/read/recording/unwind/local.mk
