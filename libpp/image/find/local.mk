product_files += \
  libpp/image/find/binaries.cpp libpp/image/find/binaries.h \
  libpp/image/find/debuginfod.cpp libpp/image/find/debuginfod.h \
  libpp/image/find/file_search.cpp libpp/image/find/file_search.h \
  libpp/image/find/image_search.h \
  libpp/image/find/source_catalog.cpp libpp/image/find/source_catalog.h

test_files += \
  libpp/image/find/debuginfod_test.cpp
