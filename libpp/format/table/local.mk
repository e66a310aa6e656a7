product_files += \
  libpp/format/table/csv.cpp \
  libpp/format/table/flat_rows.cpp libpp/format/table/flat_rows.h \
  libpp/format/table/function_records.cpp libpp/format/table/function_records.h \
  libpp/format/table/json.cpp \
  libpp/format/table/table_formats.h
