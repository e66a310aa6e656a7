# One non-recursive build. Each folder's local.mk adds to the lists that start here.

# The assertions in Abseil's tables would be a fifth of the program. Builds with sanitizers turn them on again.
AM_CPPFLAGS = $(DEPS_CFLAGS) -DNDEBUG -DZLIB_CONST -DOPSIFT_DATADIR='"$(datadir)"'
AM_CXXFLAGS = -pthread -Wall -Wextra -Wno-missing-field-initializers
# Every shared library that is linked is paid for on each run.
AM_LDFLAGS = -pthread -Wl,--as-needed
AM_CXXFLAGS += -ffunction-sections -fdata-sections
AM_LDFLAGS += -Wl,--gc-sections
# The demanglers need more stack than musl gives a thread unless it is told. glibc ignores this.
AM_LDFLAGS += -Wl,-z,stack-size=8388608
ARFLAGS = cr

noinst_LIBRARIES = libopsift.a
LDADD = libopsift.a $(DEPS_LIBS)
product_files =
generated_files =
test_files =

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
BUILT_SOURCES =
CLEANFILES =
noinst_DATA =
EXTRA_DIST = .ci/packages .ci/setup.sh opsift.spec quickstart
EXTRA_DIST += debian/changelog debian/control debian/copyright debian/postrm debian/preinst debian/rules debian/source
EXTRA_DIST += debian/tests
nobase_dist_doc_DATA =
dist_pkgdata_DATA =

.DELETE_ON_ERROR:

program_names = opreport opannotate oparchive opgprof opimport
# For a recipe: the same after --program-prefix and its like.
installed_names = $$(printf '%s\n' $(program_names) | sed '$(transform)')

include libpp/annotate/local.mk
include libpp/arrange/local.mk
include libpp/compare/local.mk
include libpp/counts/local.mk
include libpp/driver/local.mk
include libpp/format/local.mk
include libpp/image/local.mk
include libpp/model/local.mk
include libpp/name/local.mk
include libpp/read/local.mk
include libpp/report/local.mk
include libpp/spec/local.mk
include libpp/write/local.mk
include libutil++/local.mk
include pp/local.mk
include pp/fleet/local.mk
include pp/completion/local.mk
include doc/local.mk
include doc/man/local.mk
include testsuite/local.mk
include testsuite/bench/local.mk
include testsuite/example/local.mk
include testsuite/fuzz/local.mk
include units.mk

# In EXTRA_DIST, the script `check` would be taken for the target. Python leaves caches in folders that are listed whole.
dist-hook:
	cp -p $(srcdir)/check '$(distdir)'
	chmod -R u+w '$(distdir)' && find '$(distdir)' -name __pycache__ -prune -exec rm -r {} +
