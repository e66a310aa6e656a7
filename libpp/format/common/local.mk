product_files += \
  libpp/format/common/amount.cpp libpp/format/common/amount.h \
  libpp/format/common/class_labels.cpp libpp/format/common/class_labels.h \
  libpp/format/common/csv_cell.h \
  libpp/format/common/format.h \
  libpp/format/common/json_writer.h \
  libpp/format/common/markdown.cpp libpp/format/common/markdown.h \
  libpp/format/common/percent.cpp libpp/format/common/percent.h \
  libpp/format/common/ratio_text.cpp libpp/format/common/ratio_text.h \
  libpp/format/common/screen.cpp libpp/format/common/screen.h \
  libpp/format/common/source_text.cpp libpp/format/common/source_text.h

test_files += \
  libpp/format/common/percent_test.cpp
