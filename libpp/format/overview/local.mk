product_files += \
  libpp/format/overview/overview_data.cpp \
  libpp/format/overview/overview_formats.h \
  libpp/format/overview/overview_markdown.cpp \
  libpp/format/overview/overview_text.cpp \
  libpp/format/overview/overview_words.cpp libpp/format/overview/overview_words.h
