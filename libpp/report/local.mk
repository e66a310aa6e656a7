libpp_a_SOURCES += \
  libpp/report/costs.h \
  libpp/report/exact_share.cpp libpp/report/exact_share.h \
  libpp/report/order.cpp libpp/report/order.h \
  libpp/report/parts.h \
  libpp/report/query.h \
  libpp/report/report.h \
  libpp/report/selection.cpp libpp/report/selection.h \
  libpp/report/symbol_filter.h

include libpp/report/analysis/local.mk
include libpp/report/build/local.mk
include libpp/report/stacks/local.mk
