product_files += \
  libpp/format/compilers/compiler_formats.h \
  libpp/format/compilers/gcc_afdo.cpp \
  libpp/format/compilers/layout.cpp \
  libpp/format/compilers/llvm_sample.cpp
