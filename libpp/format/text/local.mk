product_files += \
  libpp/format/text/analyses.cpp \
  libpp/format/text/functions.cpp \
  libpp/format/text/grouped_text.cpp \
  libpp/format/text/text.cpp \
  libpp/format/text/text_formats.h \
  libpp/format/text/text_table.cpp libpp/format/text/text_table.h \
  libpp/format/text/tree.cpp
