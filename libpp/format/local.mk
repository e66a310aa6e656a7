libpp_a_SOURCES += \
  libpp/format/amount.cpp libpp/format/amount.h \
  libpp/format/analyses.cpp libpp/format/analyses.h \
  libpp/format/callgrind.cpp libpp/format/callgrind.h \
  libpp/format/class_labels.cpp libpp/format/class_labels.h \
  libpp/format/comparison_data.cpp \
  libpp/format/comparison_formats.h \
  libpp/format/comparison_text.cpp \
  libpp/format/comparison_words.cpp libpp/format/comparison_words.h \
  libpp/format/csv.cpp libpp/format/csv.h \
  libpp/format/csv_cell.h \
  libpp/format/folded.cpp libpp/format/folded.h \
  libpp/format/format.h \
  libpp/format/formats.cpp \
  libpp/format/json.cpp libpp/format/json.h \
  libpp/format/json_writer.h \
  libpp/format/percent.cpp libpp/format/percent.h \
  libpp/format/pprof.cpp libpp/format/pprof.h \
  libpp/format/records.cpp libpp/format/records.h \
  libpp/format/source_text.h \
  libpp/format/stack_frames.cpp libpp/format/stack_frames.h \
  libpp/format/text.cpp libpp/format/text.h \
  libpp/format/text_table.cpp libpp/format/text_table.h \
  libpp/format/tree.cpp libpp/format/tree.h \
  libpp/format/xml.cpp libpp/format/xml.h \
  libpp/format/xml_setup.cpp libpp/format/xml_setup.h \
  libpp/format/xml_tree.cpp libpp/format/xml_tree.h \
  libpp/format/xml_writer.cpp libpp/format/xml_writer.h
opsift_tests_SOURCES += libpp/format/percent_test.cpp

include libpp/format/html/local.mk
