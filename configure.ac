AC_INIT([opsift], [0.2.0])
AC_CONFIG_SRCDIR([libpp/model/profile.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar dist-xz no-dist-gzip -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AC_PROG_CXXCPP
AC_PROG_AWK
AM_PROG_AR
AC_PROG_RANLIB
OPSIFT_LARGEFILE
AC_LANG([C++])
OPSIFT_CXX20
OPSIFT_QUIET_STABLE_SORT

m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg.m4 was not found. Install pkgconf.])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [OPSIFT_MISSING([pkg-config], [pkgconf], [pkgconf])])

OPSIFT_MODULE([POPT], [popt], [libpopt-dev], [popt-devel])
OPSIFT_MODULE([FMT], [fmt >= 9], [libfmt-dev], [fmt-devel])
OPSIFT_MODULE([ABSL], [absl_flat_hash_map absl_flat_hash_set], [libabsl-dev], [abseil-cpp-devel])
OPSIFT_LOADED_MODULE([LIBXML], [libxml-2.0], [xmlInitParser], [libxml2-dev], [libxml2-devel])
AC_SEARCH_LIBS([dlopen], [dl])
OPSIFT_MODULE([LIBDW], [libdw libelf], [libdw-dev], [elfutils-devel])
OPSIFT_MODULE([ZLIB], [zlib], [zlib1g-dev], [zlib-devel])
OPSIFT_MODULE([ZSTD], [libzstd], [libzstd-dev], [libzstd-devel])
OPSIFT_MODULE([LZMA], [liblzma], [liblzma-dev], [xz-devel])
OPSIFT_LIBRARY([boost_filesystem], [boost/filesystem/path.hpp], [libboost-filesystem-dev], [boost-devel])
OPSIFT_LIBRARY([boost_program_options], [boost/program_options/parsers.hpp],
  [libboost-program-options-dev], [boost-devel])
OPSIFT_HEADER([boost/math/distributions/students_t.hpp], [libboost-math-dev], [boost-devel])
OPSIFT_HEADER([protozero/pbf_reader.hpp], [libprotozero-dev], [protozero-devel])
OPSIFT_HEADER([rapidjson/writer.h], [rapidjson-dev], [rapidjson-devel])

# Loading these as a dozen shared libraries would be half of a small report's time.
AC_ARG_WITH([archives],
  [AS_HELP_STRING([--without-archives], [link Abseil, Boost, fmt and the C++ runtime as shared libraries])])
AS_IF([test "$with_archives" != no],
  [OPSIFT_PREFER_STATIC([Abseil], [s/ -l\(absl_[[^ ]]*\)/ -l:lib\1.a/g],
     [#include <absl/container/flat_hash_set.h>], [absl::flat_hash_set<int> set; set.insert(1);])
   OPSIFT_PREFER_STATIC([Boost], [s/ -l\(boost_[[^ ]]*\)/ -l:lib\1.a/g],
     [#include <boost/filesystem/operations.hpp>], [boost::filesystem::current_path();])
   # A shared C++ library would bring a second runtime along.
   AS_CASE([$DEPS_LIBS], [*" -labsl_"* | *" -lboost_"*], [],
     [OPSIFT_PREFER_STATIC([the C++ runtime], [s/ -lfmt / -static-libstdc++ -static-libgcc /],
        [#include <fmt/format.h>], [return fmt::format("{}", 1).empty();], [-DFMT_HEADER_ONLY])])])

# libiberty is static only, which some distributions forbid; the C++ runtime's demangler then stands in.
AC_ARG_WITH([libiberty],
  [AS_HELP_STRING([--without-libiberty], [demangle with the C++ runtime, which does not know Rust])],
  [], [with_libiberty=check])
have_libiberty=no
AS_IF([test "$with_libiberty" != no],
  [AC_CHECK_HEADER([libiberty/demangle.h],
     [AC_CHECK_LIB([iberty], [cplus_demangle_v3_callback], [have_libiberty=yes])], [],
     [[#define HAVE_DECL_BASENAME 1]])])
AS_IF([test "$have_libiberty" = yes],
  [AC_DEFINE([HAVE_LIBIBERTY], [1], [Define to demangle with libiberty.])
   DEPS_LIBS="$DEPS_LIBS -liberty"],
  [test "$with_libiberty" = yes], [OPSIFT_MISSING([libiberty], [libiberty-dev], [binutils-devel])])

# Only the header is needed: the library is loaded when DEBUGINFOD_URLS is set, as it triples start-up time.
AC_ARG_WITH([debuginfod],
  [AS_HELP_STRING([--without-debuginfod], [never download debug files])], [], [with_debuginfod=check])
have_debuginfod=no
AS_IF([test "$with_debuginfod" != no],
  [AC_CHECK_HEADER([elfutils/debuginfod.h],
     [AC_DEFINE([HAVE_DEBUGINFOD], [1], [Define to download debug files with libdebuginfod.])
      have_debuginfod=yes],
     [AS_IF([test "$with_debuginfod" = yes],
        [OPSIFT_MISSING([libdebuginfod], [libdebuginfod-dev], [elfutils-debuginfod-client-devel])])])])

# On mipsel, armv5 and 32-bit PowerPC, atomic operations on 64 bits are in a library.
AC_MSG_CHECKING([whether 64-bit atomics need -latomic])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <atomic>
                                  std::atomic<long long> sum;]], [[return ++sum == 0;]])],
  [AC_MSG_RESULT([no])], [AC_MSG_RESULT([yes]); DEPS_LIBS="$DEPS_LIBS -latomic"])

AC_CHECK_FUNCS([mallopt])

AC_ARG_ENABLE([units],
  [AS_HELP_STRING([--disable-units], [compile each file by itself: slower at first, faster after a small change])])
AM_CONDITIONAL([IN_UNITS], [test "$enable_units" != no])
OPSIFT_TRY_FLAG([--param=inline-unit-growth=90], [limits_inlining=$enable_units], [limits_inlining=no])
AM_CONDITIONAL([LIMITS_INLINING], [test "$limits_inlining" != no])

OPSIFT_DIRECTORY([bashcompletiondir], [bash-completion/completions], [bash completion])
OPSIFT_DIRECTORY([zshcompletiondir], [zsh/site-functions], [zsh completion])

PKG_CHECK_MODULES([GTEST], [gtest_main gmock], [have_gtest=yes],
  [have_gtest=no
   AC_MSG_WARN([GoogleTest was not found, so "make check" will fail.
Install libgtest-dev and libgmock-dev (Debian, Ubuntu) or gtest-devel and gmock-devel (Fedora).])])
AM_CONDITIONAL([HAVE_GTEST], [test "$have_gtest" = yes])

AC_SUBST([DEPS_CFLAGS])
AC_SUBST([DEPS_LIBS])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
AC_MSG_NOTICE([optional libraries: libiberty $have_libiberty, debuginfod $have_debuginfod])
