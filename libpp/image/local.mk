libpp_a_SOURCES += \
  libpp/image/elf_file.h \
  libpp/image/image_library.h \
  libpp/image/image_search.h
