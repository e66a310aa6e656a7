libpp_a_SOURCES += \
  libpp/report/analysis/breakdown.cpp libpp/report/analysis/breakdown.h \
  libpp/report/analysis/cover_set.cpp libpp/report/analysis/cover_set.h \
  libpp/report/analysis/function_views.cpp libpp/report/analysis/function_views.h \
  libpp/report/analysis/hot_lines.cpp libpp/report/analysis/hot_lines.h \
  libpp/report/analysis/profile_view.cpp libpp/report/analysis/profile_view.h

opsift_tests_SOURCES += \
  libpp/report/analysis/profile_view_test.cpp
