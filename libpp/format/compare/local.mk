product_files += \
  libpp/format/compare/comparison_data.cpp \
  libpp/format/compare/comparison_formats.h \
  libpp/format/compare/comparison_text.cpp \
  libpp/format/compare/comparison_words.cpp libpp/format/compare/comparison_words.h
