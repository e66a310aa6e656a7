product_files += \
  libpp/compare/comparison.cpp libpp/compare/comparison.h \
  libpp/compare/difference.cpp libpp/compare/difference.h \
  libpp/compare/estimate.cpp libpp/compare/estimate.h \
  libpp/compare/measured_time.h \
  libpp/compare/paired_events.cpp \
  libpp/compare/paired_groups.cpp \
  libpp/compare/paired_images.cpp \
  libpp/compare/paired_symbols.cpp \
  libpp/compare/pairing.h \
  libpp/compare/stable_names.cpp libpp/compare/stable_names.h

test_files += \
  libpp/compare/estimate_test.cpp
