product_files += \
  libpp/name/compact_names.cpp libpp/name/compact_names.h \
  libpp/name/given_places.cpp libpp/name/given_places.h \
  libpp/name/inlined_functions.cpp libpp/name/inlined_functions.h \
  libpp/name/inlining.cpp libpp/name/inlining.h \
  libpp/name/named_profile.cpp libpp/name/named_profile.h \
  libpp/name/naming.cpp \
  libpp/name/symbol_list.cpp libpp/name/symbol_list.h

test_files += \
  libpp/name/compact_names_test.cpp
