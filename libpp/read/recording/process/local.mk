product_files += \
  libpp/read/recording/process/address_map.cpp libpp/read/recording/process/address_map.h \
  libpp/read/recording/process/evidence.cpp libpp/read/recording/process/evidence.h \
  libpp/read/recording/process/jit_code.cpp libpp/read/recording/process/jit_code.h \
  libpp/read/recording/process/jit_files.cpp libpp/read/recording/process/jit_files.h \
  libpp/read/recording/process/jit_lines.cpp libpp/read/recording/process/jit_lines.h \
  libpp/read/recording/process/live_process.cpp libpp/read/recording/process/live_process.h \
  libpp/read/recording/process/locator.cpp libpp/read/recording/process/locator.h \
  libpp/read/recording/process/mapped_files.cpp libpp/read/recording/process/mapped_files.h \
  libpp/read/recording/process/processes.cpp libpp/read/recording/process/processes.h \
  libpp/read/recording/process/records.h \
  libpp/read/recording/process/sites.cpp libpp/read/recording/process/sites.h \
  libpp/read/recording/process/sums.cpp libpp/read/recording/process/sums.h \
  libpp/read/recording/process/timeline.h

test_files += \
  libpp/read/recording/process/evidence_test.cpp \
  libpp/read/recording/process/processes_test.cpp
