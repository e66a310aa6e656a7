product_files += \
  libpp/annotate/assembly_listing.cpp libpp/annotate/assembly_listing.h \
  libpp/annotate/child_process.cpp libpp/annotate/child_process.h \
  libpp/annotate/code_ranges.cpp libpp/annotate/code_ranges.h \
  libpp/annotate/disassembly.cpp libpp/annotate/disassembly.h \
  libpp/annotate/listing.cpp libpp/annotate/listing.h \
  libpp/annotate/objdump_parser.cpp libpp/annotate/objdump_parser.h \
  libpp/annotate/source_files.cpp libpp/annotate/source_files.h \
  libpp/annotate/source_listing.cpp libpp/annotate/source_listing.h \
  libpp/annotate/source_search.cpp libpp/annotate/source_search.h \
  libpp/annotate/thinned_binary.cpp libpp/annotate/thinned_binary.h
