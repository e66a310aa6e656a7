libpp_a_SOURCES += \
  libpp/report/costs.h \
  libpp/report/order.cpp libpp/report/order.h \
  libpp/report/report.h \
  libpp/report/report_options.h \
  libpp/report/rewrite.h \
  libpp/report/selection.cpp libpp/report/selection.h

include libpp/report/analysis/local.mk
include libpp/report/build/local.mk
include libpp/report/stacks/local.mk
