product_files += \
  libpp/read/json/cpuprofile.cpp libpp/read/json/cpuprofile.h \
  libpp/read/json/document.cpp libpp/read/json/document.h \
  libpp/read/json/json_reader.cpp libpp/read/json/json_reader.h \
  libpp/read/json/number_list.h \
  libpp/read/json/sample_tree.cpp libpp/read/json/sample_tree.h \
  libpp/read/json/speedscope.cpp libpp/read/json/speedscope.h

test_files += \
  libpp/read/json/json_reader_test.cpp
