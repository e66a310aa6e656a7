# Unit tests lie beside the code they test; this folder has what they share, and the runs of whole programs.

test_files += \
  testsuite/analysis_test.cpp \
  testsuite/annotate_test.cpp \
  testsuite/archive_test.cpp \
  testsuite/attached_test.cpp \
  testsuite/call_lines_test.cpp \
  testsuite/comparison_test.cpp \
  testsuite/compilers_test.cpp \
  testsuite/convert_test.cpp \
  testsuite/faults_test.cpp \
  testsuite/file_identity_test.cpp \
  testsuite/formats_test.cpp \
  testsuite/frames_and_names_test.cpp \
  testsuite/grouped_rows_test.cpp \
  testsuite/kept_files_test.cpp \
  testsuite/inlined_functions_test.cpp \
  testsuite/limits_test.cpp \
  testsuite/measures_test.cpp \
  testsuite/option_rules_test.cpp \
  testsuite/ordinary_files_test.cpp \
  testsuite/jitdump_test.cpp \
  testsuite/overview_test.cpp \
  testsuite/page_test.cpp \
  testsuite/perf_input_test.cpp \
  testsuite/plain_text_test.cpp \
  testsuite/presets_test.cpp \
  testsuite/ratio_test.cpp \
  testsuite/real_recording_test.cpp \
  testsuite/scale_test.cpp \
  testsuite/session_input_test.cpp \
  testsuite/source_text_test.cpp \
  testsuite/stacks_test.cpp \
  testsuite/terminal_test.cpp \
  testsuite/text_report_test.cpp \
  testsuite/time_test.cpp \
  testsuite/time_tools_test.cpp \
  testsuite/totals_test.cpp \
  testsuite/xml_report_test.cpp \
  testsuite/support/demo_session.h \
  testsuite/support/go_program.h \
  testsuite/support/image_fixture.h \
  testsuite/support/in_process.cpp testsuite/support/in_process.h \
  testsuite/support/jfr_builder.h \
  testsuite/support/perf_builder.cpp testsuite/support/perf_builder.h \
  testsuite/support/random_history.cpp testsuite/support/random_history.h \
  testsuite/support/read_bytes.cpp testsuite/support/read_bytes.h \
  testsuite/support/ruled_program.h \
  testsuite/support/run.cpp testsuite/support/run.h \
  testsuite/support/scratch.cpp testsuite/support/scratch.h \
  testsuite/support/session_builder.cpp testsuite/support/session_builder.h

opsift_tests_CPPFLAGS = $(AM_CPPFLAGS) $(GTEST_CFLAGS)
opsift_tests_LDADD = $(LDADD) $(GTEST_LIBS)
# Optimising the tests would take far longer than running them.
$(opsift_tests_OBJECTS): override CXXFLAGS += -O0 -U_FORTIFY_SOURCE

if HAVE_GTEST
check_PROGRAMS += opsift-tests
check-local: opsift-tests check-manual
	OPSIFT_SOURCE_DIR='$(abs_top_srcdir)' ./opsift-tests --gtest_brief=1
else
check-local:
	@echo 'The tests need GoogleTest: install libgtest-dev and libgmock-dev, then run configure again.' >&2; exit 1
endif

EXTRA_DIST += \
  testsuite/installcheck.sh \
  testsuite/manual \
  testsuite/browser/composed.py \
  testsuite/browser/page.py \
  testsuite/browser/test_both_pages.py \
  testsuite/browser/test_comparison.py \
  testsuite/browser/test_report.py \
  testsuite/browser/test_timeline.py \
  testsuite/browser/time_page.py \
  testsuite/consumers/test_compilers.py \
  testsuite/consumers/test_consumers.py \
  testsuite/consumers/test_firefox.py

.PHONY: check-manual
check-manual: all
	$(MAKE) $(AM_MAKEFLAGS) example/session-stamp
	OPSIFT_BUILD_DIR='$(abs_builddir)' python3 -B -m unittest discover -s $(srcdir)/testsuite/manual

installcheck-local: example/session-stamp
	$(SHELL) $(srcdir)/testsuite/installcheck.sh example '$(DESTDIR)$(bindir)' '$(DESTDIR)$(man1dir)' '$(transform)'
