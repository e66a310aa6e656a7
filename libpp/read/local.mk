libpp_a_SOURCES += \
  libpp/read/coarsener.cpp libpp/read/coarsener.h \
  libpp/read/foreign_files.cpp libpp/read/foreign_files.h \
  libpp/read/fractions.cpp libpp/read/fractions.h \
  libpp/read/input_places.cpp libpp/read/input_places.h \
  libpp/read/named_builder.cpp libpp/read/named_builder.h \
  libpp/read/ordered_sum.cpp libpp/read/ordered_sum.h \
  libpp/read/readers.cpp libpp/read/readers.h \
  libpp/read/request.h \
  libpp/read/size_limit.cpp libpp/read/size_limit.h

include libpp/read/session/local.mk
include libpp/read/excerpt/local.mk
include libpp/read/perf/local.mk
include libpp/read/perf/excerpt/local.mk
include libpp/read/script/local.mk
include libpp/read/folded/local.mk
include libpp/read/pprof/local.mk
include libpp/read/atp/local.mk
include libpp/read/dump/local.mk
include libpp/read/text/local.mk
