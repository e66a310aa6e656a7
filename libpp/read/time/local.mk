product_files += \
  libpp/read/time/critical_path.cpp libpp/read/time/critical_path.h \
  libpp/read/time/history.h \
  libpp/read/time/kept_history.cpp libpp/read/time/kept_history.h \
  libpp/read/time/latency.cpp libpp/read/time/latency.h \
  libpp/read/time/lives.cpp libpp/read/time/lives.h \
  libpp/read/time/main_thread.cpp libpp/read/time/main_thread.h \
  libpp/read/time/time_cells.cpp libpp/read/time/time_cells.h \
  libpp/read/time/time_events.cpp libpp/read/time/time_events.h \
  libpp/read/time/wait_sites.cpp libpp/read/time/wait_sites.h
