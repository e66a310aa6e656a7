product_files += \
  libpp/read/printed/header_comments.cpp libpp/read/printed/header_comments.h \
  libpp/read/printed/later_fields.cpp libpp/read/printed/later_fields.h \
  libpp/read/printed/location.cpp libpp/read/printed/location.h \
  libpp/read/printed/printed_excerpt.cpp libpp/read/printed/printed_excerpt.h \
  libpp/read/printed/printed_records.cpp libpp/read/printed/printed_records.h \
  libpp/read/printed/sample_line.cpp libpp/read/printed/sample_line.h
