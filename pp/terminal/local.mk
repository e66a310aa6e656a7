libtools_a_SOURCES += \
  pp/terminal/message_stream.cpp pp/terminal/message_stream.h \
  pp/terminal/program.cpp pp/terminal/program.h
