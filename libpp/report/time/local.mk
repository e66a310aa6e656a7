product_files += \
  libpp/report/time/threads.cpp libpp/report/time/threads.h \
  libpp/report/time/tracks.cpp libpp/report/time/tracks.h \
  libpp/report/time/windows.cpp libpp/report/time/windows.h
