product_files += \
  libpp/counts/addresses.cpp \
  libpp/counts/code_parts.h \
  libpp/counts/code_profile.h \
  libpp/counts/lines.cpp \
  libpp/counts/one_image.cpp libpp/counts/one_image.h \
  libpp/counts/plain_counts.cpp libpp/counts/plain_counts.h \
  libpp/counts/symbols.cpp
