product_files += \
  libpp/read/dump/dump_events.cpp libpp/read/dump/dump_events.h \
  libpp/read/dump/dump_excerpt.cpp libpp/read/dump/dump_excerpt.h \
  libpp/read/dump/dump_reader.cpp libpp/read/dump/dump_reader.h \
  libpp/read/dump/dumped_records.cpp libpp/read/dump/dumped_records.h \
  libpp/read/dump/hex_dump.cpp libpp/read/dump/hex_dump.h

test_files += \
  libpp/read/dump/dump_reader_test.cpp
