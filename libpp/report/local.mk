product_files += \
  libpp/report/costs.h \
  libpp/report/exact_share.cpp libpp/report/exact_share.h \
  libpp/report/file_filter.cpp libpp/report/file_filter.h \
  libpp/report/group_query.h \
  libpp/report/key_text.h \
  libpp/report/leading_measure.h \
  libpp/report/order.cpp libpp/report/order.h \
  libpp/report/parts.h \
  libpp/report/query.h \
  libpp/report/ratio.cpp libpp/report/ratio.h \
  libpp/report/report.h \
  libpp/report/selection.cpp libpp/report/selection.h \
  libpp/report/short_paths.cpp libpp/report/short_paths.h \
  libpp/report/symbol_filter.h \
  libpp/report/symbol_match.cpp libpp/report/symbol_match.h \
  libpp/report/task_names.h

include libpp/report/analysis/local.mk
include libpp/report/build/local.mk
include libpp/report/overview/local.mk
include libpp/report/page/local.mk
include libpp/report/stacks/local.mk
include libpp/report/time/local.mk
