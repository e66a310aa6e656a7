libtools_a_SOURCES += \
  pp/advice.cpp pp/advice.h \
  pp/baseline.cpp pp/baseline.h \
  pp/destination.cpp pp/destination.h \
  pp/header.cpp pp/header.h \
  pp/idle_options.cpp pp/idle_options.h \
  pp/pipeline.cpp pp/pipeline.h

bin_PROGRAMS += opreport opannotate oparchive opgprof opimport
opreport_SOURCES = pp/opreport.cpp
opannotate_SOURCES = pp/opannotate.cpp
oparchive_SOURCES = pp/oparchive.cpp
opgprof_SOURCES = pp/opgprof.cpp
opimport_SOURCES = pp/opimport.cpp

include pp/options/local.mk
include pp/terminal/local.mk
