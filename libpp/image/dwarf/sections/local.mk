product_files += \
  libpp/image/dwarf/sections/call_frames.cpp libpp/image/dwarf/sections/call_frames.h \
  libpp/image/dwarf/sections/debug_package.cpp libpp/image/dwarf/sections/debug_package.h \
  libpp/image/dwarf/sections/frame_table.cpp libpp/image/dwarf/sections/frame_table.h \
  libpp/image/dwarf/sections/numbers.h \
  libpp/image/dwarf/sections/plain_dwarf.cpp libpp/image/dwarf/sections/plain_dwarf.h \
  libpp/image/dwarf/sections/relocate.cpp libpp/image/dwarf/sections/relocate.h \
  libpp/image/dwarf/sections/shared_link.cpp libpp/image/dwarf/sections/shared_link.h

test_files += libpp/image/dwarf/sections/call_frames_test.cpp
