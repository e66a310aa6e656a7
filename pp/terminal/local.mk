libtools_a_SOURCES += \
  pp/terminal/memory.cpp pp/terminal/memory.h \
  pp/terminal/message_stream.cpp pp/terminal/message_stream.h \
  pp/terminal/program.cpp pp/terminal/program.h
