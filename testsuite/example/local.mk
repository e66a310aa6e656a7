# The example that ./quickstart reports on. It is not part of `all`, since writing it runs a program of the build.

EXTRA_PROGRAMS = example/write-session
example_write_session_SOURCES = testsuite/example/write_session.cpp

# Without the user's flags: it needs its lines and frame pointers, and its source must be found from anywhere.
example/puzzles: testsuite/example/puzzles.c
	$(AM_V_CC)$(MKDIR_P) example && CCACHE_DISABLE=1 \
	  $(CC) -O1 -g -fno-omit-frame-pointer -pthread -o $@ '$(abs_srcdir)/testsuite/example/puzzles.c'

example/session-stamp: example/puzzles example/write-session$(EXEEXT)
	$(AM_V_GEN)rm -rf example/oprofile_data && example/write-session example/puzzles example/oprofile_data && touch $@

check_DATA = example/session-stamp
EXTRA_DIST += testsuite/example/puzzles.c

clean-local:
	rm -rf example
