product_files += \
  libpp/read/session/cpu_types.cpp libpp/read/session/cpu_types.h \
  libpp/read/session/event_tables.cpp libpp/read/session/event_tables.h \
  libpp/read/session/sample_file.cpp libpp/read/session/sample_file.h \
  libpp/read/session/session_checks.cpp libpp/read/session/session_checks.h \
  libpp/read/session/session_reader.cpp libpp/read/session/session_reader.h \
  libpp/read/session/session_walk.cpp libpp/read/session/session_walk.h
