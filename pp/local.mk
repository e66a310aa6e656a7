libtools_a_SOURCES += \
  pp/advice.cpp pp/advice.h \
  pp/destination.cpp pp/destination.h \
  pp/header.cpp pp/header.h \
  pp/heartbeat.cpp pp/heartbeat.h \
  pp/idle_options.cpp pp/idle_options.h \
  pp/memory.cpp pp/memory.h \
  pp/message_stream.cpp pp/message_stream.h \
  pp/options.cpp pp/options.h \
  pp/pipeline.cpp pp/pipeline.h \
  pp/presets.cpp pp/presets.h \
  pp/program.cpp pp/program.h \
  pp/settings.cpp pp/settings.h

bin_PROGRAMS += opreport
opreport_SOURCES = \
  pp/baseline.cpp pp/baseline.h \
  pp/opreport.cpp \
  pp/opreport_options.cpp pp/opreport_options.h \
  pp/option_rules.cpp pp/option_rules.h

bin_PROGRAMS += opannotate oparchive opgprof opimport
opannotate_SOURCES = pp/opannotate.cpp
oparchive_SOURCES = pp/oparchive.cpp
opgprof_SOURCES = pp/opgprof.cpp
opimport_SOURCES = pp/opimport.cpp
