product_files += \
  libpp/read/recording/unwind/chain_finder.cpp libpp/read/recording/unwind/chain_finder.h \
  libpp/read/recording/unwind/dwarf_expression.cpp libpp/read/recording/unwind/dwarf_expression.h \
  libpp/read/recording/unwind/frame_rules.cpp libpp/read/recording/unwind/frame_rules.h \
  libpp/read/recording/unwind/unwinder.cpp libpp/read/recording/unwind/unwinder.h

test_files += \
  libpp/read/recording/unwind/chain_finder_test.cpp \
  libpp/read/recording/unwind/unwinder_test.cpp
