product_files += \
  libpp/read/excerpt/excerpt.cpp libpp/read/excerpt/excerpt.h \
  libpp/read/excerpt/key_selection.h \
  libpp/read/excerpt/spool.cpp libpp/read/excerpt/spool.h \
  libpp/read/excerpt/task_names.cpp libpp/read/excerpt/task_names.h
