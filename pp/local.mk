# The other four programs are links to opreport, so that the engine is installed once.
bin_PROGRAMS += opreport
opreport_SOURCES = pp/main.cpp
linked_programs = opannotate oparchive opgprof opimport
noinst_DATA += $(linked_programs)
CLEANFILES += $(linked_programs)

$(linked_programs): | opreport
	$(AM_V_at)ln -sf opreport $@

install-exec-hook:
	cd '$(DESTDIR)$(bindir)' && set -- $(installed_names) && \
	  first=$$1 && shift && for name; do ln -sf "$$first" "$$name" || exit; done

uninstall-hook:
	for name in $(installed_names); do rm -f '$(DESTDIR)$(bindir)'/"$$name"; done

include pp/options/local.mk
include pp/terminal/local.mk
