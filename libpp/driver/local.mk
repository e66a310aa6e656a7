libpp_a_SOURCES += \
  libpp/driver/advice.cpp libpp/driver/advice.h \
  libpp/driver/baseline.cpp libpp/driver/baseline.h \
  libpp/driver/destination.cpp libpp/driver/destination.h \
  libpp/driver/header.cpp libpp/driver/header.h \
  libpp/driver/heartbeat.cpp libpp/driver/heartbeat.h \
  libpp/driver/idle_options.cpp libpp/driver/idle_options.h \
  libpp/driver/pipeline.cpp libpp/driver/pipeline.h
