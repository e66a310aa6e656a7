libpp_a_SOURCES += \
  libpp/image/binaries.cpp libpp/image/binaries.h \
  libpp/image/build_id.cpp libpp/image/build_id.h \
  libpp/image/call_frames.cpp libpp/image/call_frames.h \
  libpp/image/compression.cpp libpp/image/compression.h \
  libpp/image/debuginfod.cpp libpp/image/debuginfod.h \
  libpp/image/dwarf/address_range.h \
  libpp/image/dwarf/debug_info.cpp libpp/image/dwarf/debug_info.h \
  libpp/image/dwarf/debug_package.cpp libpp/image/dwarf/debug_package.h \
  libpp/image/dwarf/eh_frame.cpp libpp/image/dwarf/eh_frame.h \
  libpp/image/dwarf/entries.h \
  libpp/image/dwarf/functions.cpp libpp/image/dwarf/functions.h \
  libpp/image/dwarf/inlined_calls.cpp libpp/image/dwarf/inlined_calls.h \
  libpp/image/dwarf/line_program.cpp libpp/image/dwarf/line_program.h \
  libpp/image/dwarf/numbers.h \
  libpp/image/dwarf/other_units.h \
  libpp/image/dwarf/plain_dwarf.cpp libpp/image/dwarf/plain_dwarf.h \
  libpp/image/dwarf/relocate.cpp libpp/image/dwarf/relocate.h \
  libpp/image/dwarf/row_finder.h \
  libpp/image/dwarf/shared_link.cpp libpp/image/dwarf/shared_link.h \
  libpp/image/dwarf/split_unit.cpp libpp/image/dwarf/split_unit.h \
  libpp/image/dwarf/unit_files.h \
  libpp/image/dwarf/unit_index.cpp libpp/image/dwarf/unit_index.h \
  libpp/image/elf_file.cpp libpp/image/elf_file.h \
  libpp/image/elf_source.cpp libpp/image/elf_source.h \
  libpp/image/elf_symbols.cpp libpp/image/elf_symbols.h \
  libpp/image/elf_tables.cpp libpp/image/elf_tables.h \
  libpp/image/file_search.cpp libpp/image/file_search.h \
  libpp/image/image_library.cpp libpp/image/image_library.h \
  libpp/image/image_search.h \
  libpp/image/kallsyms.cpp libpp/image/kallsyms.h \
  libpp/image/kernel_sources.cpp libpp/image/kernel_sources.h \
  libpp/image/once.h \
  libpp/image/plt.cpp libpp/image/plt.h \
  libpp/image/program_library.cpp libpp/image/program_library.h \
  libpp/image/source_catalog.cpp libpp/image/source_catalog.h \
  libpp/image/supporting_files.cpp libpp/image/supporting_files.h \
  libpp/image/symbol_table.cpp libpp/image/symbol_table.h \
  libpp/image/table_source.h

opsift_tests_SOURCES += \
  libpp/image/debug_info_test.cpp \
  libpp/image/debuginfod_test.cpp \
  libpp/image/neighbours_test.cpp \
  libpp/image/symbols_test.cpp
