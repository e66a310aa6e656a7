# `make fuzz` builds everything again in fuzz/, with Clang's libFuzzer and sanitizers, and runs the fuzzers.

EXTRA_PROGRAMS += opsift-fuzz
opsift_fuzz_SOURCES = \
  testsuite/fuzz/main.cpp \
  testsuite/fuzz/reports.cpp testsuite/fuzz/reports.h \
  testsuite/fuzz/seeds.cpp testsuite/fuzz/seeds.h \
  testsuite/fuzz/targets.cpp testsuite/fuzz/targets.h \
  testsuite/support/in_process.cpp testsuite/support/perf_builder.cpp \
  testsuite/support/random_history.cpp testsuite/support/run.cpp testsuite/support/scratch.cpp
opsift_fuzz_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer
EXTRA_DIST += testsuite/fuzz/ignorelist.txt testsuite/fuzz/run

FUZZ_CXX = clang++
FUZZ_SECONDS = 600
FUZZ_TARGETS =
fuzz_flags = -O1 -gline-tables-only -UNDEBUG -D_GLIBCXX_ASSERTIONS \
  -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all \
  -fsanitize-ignorelist=$(abs_top_srcdir)/testsuite/fuzz/ignorelist.txt

fuzz/Makefile:
	$(MKDIR_P) fuzz && cd fuzz && '$(abs_top_srcdir)/configure' -q --without-archives \
	  CXX='$(FUZZ_CXX)' CXXFLAGS='$(fuzz_flags)'

.PHONY: fuzz
fuzz: fuzz/Makefile
	$(MAKE) -C fuzz opsift-fuzz$(EXEEXT)
	cd fuzz && '$(abs_top_srcdir)/testsuite/fuzz/run' $(FUZZ_SECONDS) $(FUZZ_TARGETS)

distclean-local:
	rm -rf fuzz
