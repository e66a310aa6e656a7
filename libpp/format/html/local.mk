html_assets = \
  libpp/format/html/canvas.js \
  libpp/format/html/comparison.html \
  libpp/format/html/comparison.js \
  libpp/format/html/costs.js \
  libpp/format/html/dom.js \
  libpp/format/html/flame.js \
  libpp/format/html/function.js \
  libpp/format/html/graph_card.js \
  libpp/format/html/inverted.js \
  libpp/format/html/keys.js \
  libpp/format/html/listing.js \
  libpp/format/html/lists.js \
  libpp/format/html/names.js \
  libpp/format/html/notices.js \
  libpp/format/html/numbers.js \
  libpp/format/html/page.css \
  libpp/format/html/range.js \
  libpp/format/html/report.html \
  libpp/format/html/report.js \
  libpp/format/html/search.js \
  libpp/format/html/stacks.js \
  libpp/format/html/state.js \
  libpp/format/html/strips.js \
  libpp/format/html/symbol.js \
  libpp/format/html/table.js \
  libpp/format/html/timeline.js \
  libpp/format/html/tree.js \
  libpp/format/html/unpack.js

EXTRA_DIST += $(html_assets) libpp/format/html/embed.sh
CLEANFILES += libpp/format/html/assets.cpp
generated_files += libpp/format/html/assets.cpp

libpp/format/html/assets.cpp: libpp/format/html/embed.sh $(html_assets)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && (cd $(srcdir) && $(SHELL) libpp/format/html/embed.sh $(html_assets)) >$@.tmp && mv $@.tmp $@

product_files += \
  libpp/format/html/assets.h \
  libpp/format/html/comparison_page.cpp \
  libpp/format/html/html_formats.h \
  libpp/format/html/packed_numbers.h \
  libpp/format/html/page.cpp libpp/format/html/page.h \
  libpp/format/html/profile_data.cpp libpp/format/html/profile_data.h \
  libpp/format/html/profile_page.cpp \
  libpp/format/html/source_quotes.cpp libpp/format/html/source_quotes.h
