product_files += \
  libpp/image/elf/build_id.cpp libpp/image/elf/build_id.h \
  libpp/image/elf/compression.cpp libpp/image/elf/compression.h \
  libpp/image/elf/elf_file.cpp libpp/image/elf/elf_file.h \
  libpp/image/elf/elf_tables.cpp libpp/image/elf/elf_tables.h
