product_files += \
  libpp/read/coarsener.cpp libpp/read/coarsener.h \
  libpp/read/found_inputs.cpp libpp/read/found_inputs.h \
  libpp/read/ordered_sum.cpp libpp/read/ordered_sum.h \
  libpp/read/readers.cpp libpp/read/readers.h \
  libpp/read/whole_input.cpp libpp/read/whole_input.h

include libpp/read/atp/local.mk
include libpp/read/callgrind/local.mk
include libpp/read/common/local.mk
include libpp/read/dump/local.mk
include libpp/read/excerpt/local.mk
include libpp/read/folded/local.mk
include libpp/read/jfr/local.mk
include libpp/read/json/local.mk
include libpp/read/perf/local.mk
include libpp/read/pprof/local.mk
include libpp/read/printed/local.mk
include libpp/read/recording/local.mk
include libpp/read/script/local.mk
include libpp/read/session/local.mk
include libpp/read/text/local.mk
include libpp/read/time/local.mk
