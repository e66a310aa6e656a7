product_files += \
  pp/terminal/message_stream.h \
  pp/terminal/pager.cpp pp/terminal/pager.h \
  pp/terminal/program.cpp pp/terminal/program.h
