product_files += \
  libpp/read/jfr/chunk.cpp libpp/read/jfr/chunk.h \
  libpp/read/jfr/chunk_writer.cpp libpp/read/jfr/chunk_writer.h \
  libpp/read/jfr/encoding.cpp libpp/read/jfr/encoding.h \
  libpp/read/jfr/jfr_excerpt.cpp libpp/read/jfr/jfr_excerpt.h \
  libpp/read/jfr/jfr_reader.cpp libpp/read/jfr/jfr_reader.h \
  libpp/read/jfr/metadata.cpp libpp/read/jfr/metadata.h \
  libpp/read/jfr/places.cpp libpp/read/jfr/places.h \
  libpp/read/jfr/samples.cpp libpp/read/jfr/samples.h

test_files += \
  libpp/read/jfr/jfr_reader_test.cpp
