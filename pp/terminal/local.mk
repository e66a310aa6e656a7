libtools_a_SOURCES += \
  pp/terminal/program.cpp pp/terminal/program.h
