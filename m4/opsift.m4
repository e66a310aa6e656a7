dnl Macros for configure.ac. A check that fails names the package to install.

dnl OPSIFT_MISSING(WHAT, DEBIAN-PACKAGE, FEDORA-PACKAGE)
AC_DEFUN([OPSIFT_MISSING],
  [AC_MSG_ERROR([$1 was not found. Install $2 (Debian, Ubuntu) or $3 (Fedora).])])

dnl OPSIFT_MODULE(VARIABLE, PKG-CONFIG-MODULES, DEBIAN-PACKAGE, FEDORA-PACKAGE)
dnl Adds the module's flags to DEPS_CFLAGS and DEPS_LIBS.
AC_DEFUN([OPSIFT_MODULE],
  [PKG_CHECK_MODULES([$1], [$2], [], [OPSIFT_MISSING([$2], [$3], [$4])])
   DEPS_CFLAGS="$DEPS_CFLAGS $[]$1[]_CFLAGS"
   DEPS_LIBS="$DEPS_LIBS $[]$1[]_LIBS"])

dnl OPSIFT_LOADED_MODULE(VARIABLE, PKG-CONFIG-MODULE, FUNCTION, DEBIAN-PACKAGE, FEDORA-PACKAGE)
dnl For a C library that is not linked, but loaded when needed: defines VARIABLE_SONAME as the linker would name it.
AC_DEFUN([OPSIFT_LOADED_MODULE],
  [PKG_CHECK_MODULES([$1], [$2], [], [OPSIFT_MISSING([$2], [$4], [$5])])
   DEPS_CFLAGS="$DEPS_CFLAGS $[]$1[]_CFLAGS"
   AC_CHECK_TOOL([OBJDUMP], [objdump])
   AC_MSG_CHECKING([for the soname of $2])
   opsift_libs=$LIBS opsift_soname=
   LIBS="$[]$1[]_LIBS $LIBS"
   opsift_stem=`$PKG_CONFIG --libs-only-l $2 | sed 's/^ *-l//; s/ .*//'`
   AC_LINK_IFELSE([AC_LANG_PROGRAM([[extern "C" void $3();]], [[$3();]])],
     [opsift_soname=`$OBJDUMP -p conftest$ac_exeext | sed -n "s/^ *NEEDED *\(lib$opsift_stem\.so.*\)/\1/p"`])
   LIBS=$opsift_libs
   AC_MSG_RESULT([$opsift_soname])
   AS_IF([test -z "$opsift_soname"], [OPSIFT_MISSING([The shared library of $2], [$4], [$5])])
   AC_DEFINE_UNQUOTED([$1_SONAME], ["$opsift_soname"], [The name by which $2 is loaded.])])

dnl OPSIFT_HEADER(HEADER, DEBIAN-PACKAGE, FEDORA-PACKAGE)
dnl Only preprocesses: compiling Boost's headers would double the time configure takes.
AC_DEFUN([OPSIFT_HEADER],
  [AC_MSG_CHECKING([for $1])
   AC_PREPROC_IFELSE([AC_LANG_SOURCE([[#include <$1>]])], [AC_MSG_RESULT([yes])],
     [AC_MSG_RESULT([no]); OPSIFT_MISSING([$1], [$2], [$3])])])

dnl OPSIFT_LIBRARY(NAME, HEADER, DEBIAN-PACKAGE, FEDORA-PACKAGE)
dnl For a C++ library without a pkg-config file.
AC_DEFUN([OPSIFT_LIBRARY],
  [OPSIFT_HEADER([$2], [$3], [$4])
   AC_CHECK_LIB([$1], [main], [DEPS_LIBS="$DEPS_LIBS -l$1"], [OPSIFT_MISSING([lib$1], [$3], [$4])])])

dnl OPSIFT_PREFER_STATIC(WHAT, SED-SCRIPT, INCLUDES, STATEMENTS, [FLAGS])
dnl Changes DEPS_LIBS by that script and adds the flags to DEPS_CFLAGS, if that program then links.
AC_DEFUN([OPSIFT_PREFER_STATIC],
  [AC_MSG_CHECKING([whether $1 can be linked statically])
   opsift_libs=$LIBS opsift_cppflags=$CPPFLAGS
   opsift_static=`echo " $DEPS_LIBS " | sed '$2'`
   LIBS="$opsift_static $LIBS" CPPFLAGS="$CPPFLAGS $DEPS_CFLAGS $5"
   AC_LINK_IFELSE([AC_LANG_PROGRAM([[$3]], [[$4]])],
     [DEPS_LIBS=$opsift_static DEPS_CFLAGS="$DEPS_CFLAGS $5"; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
   LIBS=$opsift_libs CPPFLAGS=$opsift_cppflags])

dnl OPSIFT_DIRECTORY(VARIABLE, DEFAULT-BELOW-DATADIR, WHAT)
dnl Adds --with-VARIABLE=DIR, for files whose place differs between distributions.
AC_DEFUN([OPSIFT_DIRECTORY],
  [AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1=DIR], [install $3 in DIR @<:@DATADIR/$2@:>@])],
     [AS_CASE([$withval], [yes|no], [AC_MSG_ERROR([--with-$1 needs a folder])])
      $1=$withval],
     [$1='${datadir}/$2'])
   AC_SUBST([$1])])

dnl OPSIFT_LARGEFILE: AC_SYS_LARGEFILE for every file, as few of them include config.h.
AC_DEFUN([OPSIFT_LARGEFILE],
  [AC_SYS_LARGEFILE
   AC_COMPILE_IFELSE([AC_LANG_PROGRAM([], [[return _FILE_OFFSET_BITS;]])],
     [DEPS_CFLAGS="$DEPS_CFLAGS -D_FILE_OFFSET_BITS=64"])])

dnl OPSIFT_CXX20: makes $CXX compile C++20.
AC_DEFUN([OPSIFT_CXX20],
  [CXX="$CXX -std=c++20"
   CXXCPP="$CXXCPP -std=c++20"
   AC_MSG_CHECKING([whether $CXX has C++20 and its library])
   AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <thread>]], [[std::jthread thread;]])], [AC_MSG_RESULT([yes])],
     [AC_MSG_RESULT([no]); OPSIFT_MISSING([A C++20 compiler], [g++], [gcc-c++])])])

dnl OPSIFT_TRY_FLAG(FLAG, IF-TAKEN, IF-NOT): whether the compiler takes it without a warning.
AC_DEFUN([OPSIFT_TRY_FLAG],
  [opsift_cxxflags=$CXXFLAGS
   CXXFLAGS="$CXXFLAGS -Werror $1"
   AC_COMPILE_IFELSE([AC_LANG_PROGRAM()], [$2], [$3])
   CXXFLAGS=$opsift_cxxflags])

dnl OPSIFT_QUIET_STABLE_SORT: Clang 19 warns its users that libstdc++ 12's stable_sort calls a deprecated function.
AC_DEFUN([OPSIFT_QUIET_STABLE_SORT],
  [opsift_cxxflags=$CXXFLAGS
   CXXFLAGS="$CXXFLAGS -Werror=deprecated-declarations"
   AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <algorithm>]], [[int two[2] = {}; std::stable_sort(two, two + 2);]])],
     [], [DEPS_CFLAGS="$DEPS_CFLAGS -Wno-deprecated-declarations"])
   CXXFLAGS=$opsift_cxxflags])
