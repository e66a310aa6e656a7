product_files += \
  libpp/report/analysis/breakdown.cpp libpp/report/analysis/breakdown.h \
  libpp/report/analysis/cover_set.cpp libpp/report/analysis/cover_set.h \
  libpp/report/analysis/function_views.cpp libpp/report/analysis/function_views.h
