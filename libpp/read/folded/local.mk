product_files += \
  libpp/read/folded/folded_reader.cpp libpp/read/folded/folded_reader.h

test_files += \
  libpp/read/folded/folded_reader_test.cpp
