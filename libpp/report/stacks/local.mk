product_files += \
  libpp/report/stacks/call_tree.cpp libpp/report/stacks/call_tree.h \
  libpp/report/stacks/frame_scopes.cpp libpp/report/stacks/frame_scopes.h \
  libpp/report/stacks/group_costs.cpp libpp/report/stacks/group_costs.h \
  libpp/report/stacks/inclusive_costs.cpp libpp/report/stacks/inclusive_costs.h \
  libpp/report/stacks/line_costs.cpp libpp/report/stacks/line_costs.h \
  libpp/report/stacks/line_stacks.cpp libpp/report/stacks/line_stacks.h \
  libpp/report/stacks/report_trees.cpp libpp/report/stacks/report_trees.h

test_files += \
  libpp/report/stacks/call_tree_test.cpp \
  libpp/report/stacks/report_trees_test.cpp
