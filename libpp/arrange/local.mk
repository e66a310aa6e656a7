product_files += \
  libpp/arrange/arrange_profiles.cpp libpp/arrange/arrange_profiles.h \
  libpp/arrange/class_axis.cpp libpp/arrange/class_axis.h \
  libpp/arrange/image_identity.cpp libpp/arrange/image_identity.h \
  libpp/arrange/measure.cpp libpp/arrange/measure.h \
  libpp/arrange/profile_class.h

test_files += \
  libpp/arrange/arrange_test.cpp
