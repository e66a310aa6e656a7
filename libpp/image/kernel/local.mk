product_files += \
  libpp/image/kernel/kallsyms.cpp libpp/image/kernel/kallsyms.h \
  libpp/image/kernel/kernel_sources.cpp libpp/image/kernel/kernel_sources.h
