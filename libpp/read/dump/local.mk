libpp_a_SOURCES += libpp/read/dump/dump_reader.cpp libpp/read/dump/dump_reader.h
opsift_tests_SOURCES += libpp/read/dump/dump_reader_test.cpp
