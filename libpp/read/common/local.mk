product_files += \
  libpp/read/common/facts.cpp libpp/read/common/facts.h \
  libpp/read/common/fractions.cpp libpp/read/common/fractions.h \
  libpp/read/common/named_builder.cpp libpp/read/common/named_builder.h \
  libpp/read/common/request.h \
  libpp/read/common/size_limit.cpp libpp/read/common/size_limit.h

test_files += \
  libpp/read/common/facts_test.cpp
