product_files += \
  libpp/image/elf_program.h \
  libpp/image/image_library.cpp libpp/image/image_library.h \
  libpp/image/supporting_files.cpp libpp/image/supporting_files.h

include libpp/image/demangle/local.mk
include libpp/image/dwarf/local.mk
include libpp/image/elf/local.mk
include libpp/image/find/local.mk
include libpp/image/kernel/local.mk
include libpp/image/symbols/local.mk
