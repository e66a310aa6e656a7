product_files += \
  libpp/image/demangle/common.cpp \
  libpp/image/demangle/demangle.cpp libpp/image/demangle/demangle.h \
  libpp/image/demangle/forms.h \
  libpp/image/demangle/jvm.cpp \
  libpp/image/demangle/mangled.cpp \
  libpp/image/demangle/rust.cpp \
  libpp/image/demangle/smart.cpp

test_files += \
  libpp/image/demangle/common_test.cpp \
  libpp/image/demangle/demangle_test.cpp
