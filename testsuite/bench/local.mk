# `make bench`; doc/benchmark.md describes it.

BENCH_DIR = bench-inputs
BENCH_FLAGS =

$(BENCH_DIR)/complete: | opreport$(EXEEXT)
	$(srcdir)/testsuite/bench/make-inputs $(BENCH_DIR) --ours .
	touch $@

.PHONY: bench
bench: all
	$(MAKE) $(AM_MAKEFLAGS) $(BENCH_DIR)/complete
	$(srcdir)/testsuite/bench/compare $(BENCH_DIR) --ours . $(BENCH_FLAGS)

.PHONY: bench-pgo
bench-pgo: all
	$(srcdir)/testsuite/bench/bench-pgo bench-pgo-programs --ours . $(BENCH_FLAGS)

EXTRA_DIST += testsuite/bench/benchlib testsuite/bench/compare testsuite/bench/floor.c \
  testsuite/bench/make-inputs testsuite/bench/relay.c testsuite/bench/stopwatch.c
EXTRA_DIST += testsuite/bench/bench-pgo testsuite/bench/calibrate
