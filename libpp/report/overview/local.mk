product_files += \
  libpp/report/overview/doubts.cpp libpp/report/overview/doubts.h \
  libpp/report/overview/hot_paths.cpp libpp/report/overview/hot_paths.h \
  libpp/report/overview/overview.cpp libpp/report/overview/overview.h \
  libpp/report/overview/own_lines.cpp libpp/report/overview/own_lines.h \
  libpp/report/overview/stack_check.cpp libpp/report/overview/stack_check.h \
  libpp/report/overview/symbol_roles.cpp libpp/report/overview/symbol_roles.h \
  libpp/report/overview/waits.cpp libpp/report/overview/waits.h
