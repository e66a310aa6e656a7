product_files += \
  libpp/report/build/build_report.cpp libpp/report/build/build_report.h \
  libpp/report/build/call_graph.cpp \
  libpp/report/build/cell_walk.h \
  libpp/report/build/details.cpp \
  libpp/report/build/grouped_rows.cpp \
  libpp/report/build/inclusive.cpp \
  libpp/report/build/lines.cpp \
  libpp/report/build/passes.h \
  libpp/report/build/row_lookup.h \
  libpp/report/build/rows.cpp \
  libpp/report/build/stack_filters.cpp \
  libpp/report/build/stacks.cpp \
  libpp/report/build/summary.cpp

test_files += \
  libpp/report/build/build_report_test.cpp
