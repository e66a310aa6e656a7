# The programs are opsift-opreport and so on, since the oprofile package has the plain names, and operf.
%bcond_without prefix
# libiberty is static only. Without it, Rust names stay mangled.
%bcond_with libiberty
%bcond_without check

%if %{with prefix}
%global program_prefix opsift-
%endif

Name:           opsift
Version:        0.2.0
Release:        1%{?dist}
Summary:        Reports from perf, OProfile and pprof profiles
# doc/notices.md says which library has which.
%if %{with libiberty}
License:        MIT AND Apache-2.0 AND BSD-2-Clause AND BSL-1.0 AND GPL-2.0-or-later WITH GCC-exception-2.0 AND LGPL-2.0-or-later
%else
License:        MIT AND Apache-2.0 AND BSD-2-Clause AND BSL-1.0
%endif
Source0:        %{name}-%{version}.tar.xz

BuildRequires:  binutils
BuildRequires:  gcc-c++
BuildRequires:  make
BuildRequires:  boost-devel
BuildRequires:  protozero-devel
BuildRequires:  rapidjson-devel
# Those two are only headers, which are tracked like static libraries.
BuildRequires:  protozero-static
BuildRequires:  rapidjson-static
BuildRequires:  pkgconfig(absl_flat_hash_map)
BuildRequires:  pkgconfig(fmt) >= 9
BuildRequires:  pkgconfig(libdebuginfod)
BuildRequires:  pkgconfig(libdw)
BuildRequires:  pkgconfig(libelf)
BuildRequires:  pkgconfig(liblzma)
BuildRequires:  pkgconfig(libxml-2.0)
BuildRequires:  pkgconfig(libzstd)
BuildRequires:  pkgconfig(popt)
BuildRequires:  pkgconfig(zlib)
%if %{with libiberty}
BuildRequires:  binutils-devel
%endif
%if %{with check}
BuildRequires:  pkgconfig(gmock)
BuildRequires:  pkgconfig(gtest_main)
BuildRequires:  dwz
BuildRequires:  libxml2
BuildRequires:  python3
BuildRequires:  python3-jsonschema
BuildRequires:  xz
BuildRequires:  zstd
%endif

# It is loaded when it is needed, so rpmbuild does not see it.
Requires:       libxml2%{?_isa}
Recommends:     binutils
Recommends:     elfutils-debuginfod-client
Suggests:       perf
%if %{without prefix}
Conflicts:      oprofile
%endif

%description
opsift is opreport, opannotate, oparchive, opgprof and opimport, with the
options and the output of OProfile's programs of those names. They read
perf.data, OProfile sessions, pprof profiles and folded stacks, and write
text, XML, CSV, JSON, flame graphs and comparisons between runs.

It does not record; use perf or OProfile's operf for that.

%prep
%autosetup

%build
%global _configure ../configure
mkdir build && cd build
%configure --docdir=%{_docdir}/%{name} --program-prefix=%{?program_prefix} \
    --without-archives --with-debuginfod --with-libiberty=%{?with_libiberty:yes}%{!?with_libiberty:no}
%make_build

%install
%make_install -C build

%if %{with check}
%check
%make_build -C build check
make -C build installcheck DESTDIR=%{buildroot}
%endif

%files
%license COPYING doc/notices.md
%doc %{_docdir}/%{name}
%{_bindir}/%{?program_prefix}op*
%{_datadir}/%{name}
%{_datadir}/bash-completion
%{_datadir}/zsh
%{_mandir}/man1/%{?program_prefix}op*.1*
%{_mandir}/man7/opsift-profile-spec.7*

%changelog
* Thu Dec 31 2026 Opsift maintainers <maintainers@users.noreply.opsift.example> - 0.2.0-1
- New release; see NEWS. The programs are named opsift-* unless built --without prefix.

* Fri Dec 25 2026 Opsift maintainers <maintainers@users.noreply.opsift.example> - 0.1.0-1
- Initial release.
