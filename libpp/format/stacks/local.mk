libpp_a_SOURCES += \
  libpp/format/stacks/callgrind.cpp libpp/format/stacks/callgrind.h \
  libpp/format/stacks/folded.cpp libpp/format/stacks/folded.h \
  libpp/format/stacks/pprof.cpp libpp/format/stacks/pprof.h
