product_files += \
  libpp/spec/counter_list.cpp libpp/spec/counter_list.h \
  libpp/spec/profile_spec.cpp libpp/spec/profile_spec.h \
  libpp/spec/sample_filename.cpp libpp/spec/sample_filename.h \
  libpp/spec/selector.cpp libpp/spec/selector.h

test_files += \
  libpp/spec/spec_test.cpp
