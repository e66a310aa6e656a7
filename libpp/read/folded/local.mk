libpp_a_SOURCES += libpp/read/folded/folded_reader.cpp libpp/read/folded/folded_reader.h
