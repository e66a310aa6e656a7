product_files += \
  libpp/format/formats.cpp

include libpp/format/common/local.mk
include libpp/format/compare/local.mk
include libpp/format/compilers/local.mk
include libpp/format/html/local.mk
include libpp/format/overview/local.mk
include libpp/format/stacks/local.mk
include libpp/format/table/local.mk
include libpp/format/text/local.mk
include libpp/format/time/local.mk
include libpp/format/xml/local.mk
