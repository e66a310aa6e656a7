product_files += \
  pp/options/mistakes.cpp pp/options/mistakes.h \
  pp/options/opreport_options.cpp \
  pp/options/options.cpp pp/options/options.h \
  pp/options/presets.cpp \
  pp/options/settings.cpp pp/options/settings.h \
  pp/options/tool_options.cpp
