libpp_a_SOURCES += libpp/report/report.h

libpp_a_SOURCES += libpp/report/code_kind.cpp libpp/report/code_kind.h
opsift_tests_SOURCES += libpp/report/code_kind_test.cpp
