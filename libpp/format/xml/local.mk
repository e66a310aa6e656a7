product_files += \
  libpp/format/xml/xml.cpp libpp/format/xml/xml.h \
  libpp/format/xml/xml_setup.cpp \
  libpp/format/xml/xml_tree.cpp libpp/format/xml/xml_tree.h \
  libpp/format/xml/xml_writer.cpp libpp/format/xml/xml_writer.h
