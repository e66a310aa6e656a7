libpp_a_SOURCES += \
  libpp/report/breakdown.cpp libpp/report/breakdown.h \
  libpp/report/build_report.cpp libpp/report/build_report.h \
  libpp/report/call_graph.cpp \
  libpp/report/call_tree.cpp libpp/report/call_tree.h \
  libpp/report/cell_walk.h \
  libpp/report/code_kind.cpp libpp/report/code_kind.h \
  libpp/report/comparison.cpp libpp/report/comparison.h \
  libpp/report/costs.h \
  libpp/report/cover_set.cpp libpp/report/cover_set.h \
  libpp/report/details.cpp \
  libpp/report/difference.cpp libpp/report/difference.h \
  libpp/report/estimate.cpp libpp/report/estimate.h \
  libpp/report/frame_name.h \
  libpp/report/given_places.cpp libpp/report/given_places.h \
  libpp/report/inclusive.cpp \
  libpp/report/inlined_calls.cpp \
  libpp/report/inlined_functions.cpp libpp/report/inlined_functions.h \
  libpp/report/lines.cpp \
  libpp/report/naming.cpp libpp/report/naming.h \
  libpp/report/order.cpp libpp/report/order.h \
  libpp/report/paired_events.cpp libpp/report/paired_events.h \
  libpp/report/paired_images.cpp libpp/report/paired_images.h \
  libpp/report/paired_symbols.cpp libpp/report/paired_symbols.h \
  libpp/report/passes.h \
  libpp/report/printed_names.cpp libpp/report/printed_names.h \
  libpp/report/report.h \
  libpp/report/report_options.h \
  libpp/report/rewrite.h \
  libpp/report/row_finder.h \
  libpp/report/rows.cpp \
  libpp/report/selection.cpp libpp/report/selection.h \
  libpp/report/stable_names.cpp libpp/report/stable_names.h \
  libpp/report/stack_filters.cpp \
  libpp/report/stacks.cpp \
  libpp/report/subtree_sums.h \
  libpp/report/summary.cpp

opsift_tests_SOURCES += \
  libpp/report/call_tree_test.cpp \
  libpp/report/code_kind_test.cpp \
  libpp/report/estimate_test.cpp
