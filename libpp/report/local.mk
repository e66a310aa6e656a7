libpp_a_SOURCES += libpp/report/report.h
