
bin_PROGRAMS += opreport opannotate oparchive opgprof opimport
opreport_SOURCES = pp/opreport.cpp
opannotate_SOURCES = pp/opannotate.cpp
oparchive_SOURCES = pp/oparchive.cpp
opgprof_SOURCES = pp/opgprof.cpp
opimport_SOURCES = pp/opimport.cpp

include pp/options/local.mk
include pp/terminal/local.mk
