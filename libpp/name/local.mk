libpp_a_SOURCES += \
  libpp/name/frame_name.h \
  libpp/name/given_places.cpp libpp/name/given_places.h \
  libpp/name/inlined_functions.cpp libpp/name/inlined_functions.h \
  libpp/name/inlining.cpp \
  libpp/name/naming.cpp libpp/name/naming.h \
  libpp/name/printed_names.cpp libpp/name/printed_names.h
