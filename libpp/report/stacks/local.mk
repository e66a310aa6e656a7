libpp_a_SOURCES += \
  libpp/report/stacks/call_tree.cpp libpp/report/stacks/call_tree.h \
  libpp/report/stacks/stack_frames.cpp libpp/report/stacks/stack_frames.h \
  libpp/report/stacks/subtree_sums.h

opsift_tests_SOURCES += \
  libpp/report/stacks/call_tree_test.cpp
