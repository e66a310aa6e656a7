libtools_a_SOURCES += \
  pp/options/opreport_options.cpp pp/options/opreport_options.h \
  pp/options/options.cpp pp/options/options.h \
  pp/options/presets.cpp pp/options/presets.h \
  pp/options/settings.cpp pp/options/settings.h
