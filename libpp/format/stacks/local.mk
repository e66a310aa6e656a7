product_files += \
  libpp/format/stacks/callgrind.cpp \
  libpp/format/stacks/folded.cpp \
  libpp/format/stacks/pprof.cpp \
  libpp/format/stacks/stack_formats.h
