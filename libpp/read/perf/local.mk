libpp_a_SOURCES += \
  libpp/read/perf/recording.h \
  libpp/read/perf/records.h
