product_files += \
  libpp/driver/advice.cpp libpp/driver/advice.h \
  libpp/driver/baseline.cpp \
  libpp/driver/charged_waits.cpp libpp/driver/charged_waits.h \
  libpp/driver/destination.cpp libpp/driver/destination.h \
  libpp/driver/for_compilers.cpp \
  libpp/driver/header.cpp libpp/driver/header.h \
  libpp/driver/idle_filters.cpp libpp/driver/idle_filters.h \
  libpp/driver/next_commands.cpp libpp/driver/next_commands.h \
  libpp/driver/one_binary.cpp libpp/driver/one_binary.h \
  libpp/driver/opannotate.cpp \
  libpp/driver/oparchive.cpp \
  libpp/driver/opgprof.cpp \
  libpp/driver/opimport.cpp \
  libpp/driver/opreport.cpp \
  libpp/driver/option_rules.cpp libpp/driver/option_rules.h \
  libpp/driver/report_rules.cpp \
  libpp/driver/request.h \
  libpp/driver/threads.cpp \
  libpp/driver/tool_run.cpp libpp/driver/tool_run.h \
  libpp/driver/tools.h
