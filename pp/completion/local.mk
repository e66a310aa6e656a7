noinst_DATA += pp/completion/opsift
zshcompletion_DATA = pp/completion/_opsift
EXTRA_DIST += pp/completion/opsift.bash pp/completion/opsift.zsh
CLEANFILES += pp/completion/opsift pp/completion/_opsift

name_programs = $(AM_V_GEN)$(MKDIR_P) $(@D) && sed "s|@programs[@]|$$(echo $(installed_names))|" $< >$@

pp/completion/opsift: pp/completion/opsift.bash Makefile
	$(name_programs)

pp/completion/_opsift: pp/completion/opsift.zsh Makefile
	$(name_programs)

# bash-completion loads the file that is named as the command is.
install-data-local: pp/completion/opsift
	$(MKDIR_P) '$(DESTDIR)$(bashcompletiondir)'
	for name in $(installed_names); do $(INSTALL_DATA) $< '$(DESTDIR)$(bashcompletiondir)'/$$name || exit; done

uninstall-local:
	for name in $(installed_names); do rm -f '$(DESTDIR)$(bashcompletiondir)'/$$name; done
