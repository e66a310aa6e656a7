product_files += \
  libpp/format/time/aligned_rows.h \
  libpp/format/time/firefox.cpp \
  libpp/format/time/threads.cpp \
  libpp/format/time/time_formats.h \
  libpp/format/time/timeline.cpp
