product_files += \
  libpp/image/symbols/elf_source.cpp libpp/image/symbols/elf_source.h \
  libpp/image/symbols/elf_symbols.cpp libpp/image/symbols/elf_symbols.h \
  libpp/image/symbols/go_table.cpp libpp/image/symbols/go_table.h \
  libpp/image/symbols/plt.cpp libpp/image/symbols/plt.h \
  libpp/image/symbols/symbol_table.cpp libpp/image/symbols/symbol_table.h \
  libpp/image/symbols/empty_source.h

test_files += \
  libpp/image/symbols/go_table_test.cpp \
  libpp/image/symbols/neighbours_test.cpp \
  libpp/image/symbols/symbols_test.cpp
