product_files += \
  libpp/image/dwarf/code_map.cpp \
  libpp/image/dwarf/debug_info.cpp libpp/image/dwarf/debug_info.h \
  libpp/image/dwarf/entries.h \
  libpp/image/dwarf/functions.cpp libpp/image/dwarf/functions.h \
  libpp/image/dwarf/inlined_calls.cpp libpp/image/dwarf/inlined_calls.h \
  libpp/image/dwarf/line_program.cpp libpp/image/dwarf/line_program.h \
  libpp/image/dwarf/other_units.h \
  libpp/image/dwarf/row_finder.h \
  libpp/image/dwarf/split_unit.cpp libpp/image/dwarf/split_unit.h \
  libpp/image/dwarf/unit_files.h \
  libpp/image/dwarf/unit_index.cpp libpp/image/dwarf/unit_index.h \
  libpp/image/dwarf/walked_unit.h

test_files += \
  libpp/image/dwarf/debug_info_test.cpp

include libpp/image/dwarf/sections/local.mk
