product_files += \
  libpp/report/page/class_parts.cpp libpp/report/page/class_parts.h \
  libpp/report/page/event_costs.cpp libpp/report/page/event_costs.h \
  libpp/report/page/line_tree.cpp libpp/report/page/line_tree.h \
  libpp/report/page/pruned_tree.cpp libpp/report/page/pruned_tree.h \
  libpp/report/page/strips.cpp libpp/report/page/strips.h

test_files += \
  libpp/report/page/pruned_tree_test.cpp
