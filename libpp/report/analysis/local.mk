libpp_a_SOURCES += \
  libpp/report/analysis/breakdown.cpp libpp/report/analysis/breakdown.h \
  libpp/report/analysis/code_kind.cpp libpp/report/analysis/code_kind.h \
  libpp/report/analysis/cover_set.cpp libpp/report/analysis/cover_set.h
