# The pages are written by hand, so that making them runs none of our programs. `make check` compares them with --help.

man1_MANS = doc/man/opreport.1 doc/man/opannotate.1 doc/man/oparchive.1 doc/man/opgprof.1 doc/man/opimport.1
notrans_man7_MANS = doc/man/opsift-profile-spec.7
man_pages = $(man1_MANS) $(notrans_man7_MANS)
man_parts = doc/man/assemble.awk doc/man/shared.man

EXTRA_DIST += $(man_pages:=.man) $(man_parts)
CLEANFILES += $(man_pages)

# @opreport@ becomes the name under which it is installed, and @OPREPORT@ that in capitals.
$(man_pages): %: %.man $(man_parts) Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	  $(AWK) -f $(srcdir)/doc/man/assemble.awk $(srcdir)/doc/man/shared.man $< >$@.tmp && \
	  for program in $(program_names); do \
	    name=$$(echo $$program | sed -e '$(transform)' -e 's/-/\\\\-/g'); \
	    printf '%s\n' "s|@$$program@|$$name|g"; \
	    printf '%s\n' "|@$$program@|$$name|" | tr a-z A-Z | sed 's/^/s/'; \
	  done | sed -f - -e 's|@version[@]|$(VERSION)|' -e 's|@datadir[@]|$(datadir)|' -e 's|@docdir[@]|$(docdir)|' \
	    -e 's|@pkgdatadir[@]|$(pkgdatadir)|' $@.tmp >$@ && rm $@.tmp
