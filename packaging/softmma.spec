# rpmbuild -tb softmma-VERSION.tar.xz, on a tarball from `meson dist`. See docs/installing.md.

# The GPU backend needs clang 22 and lld, and libxsmm must be a 1.x release.
%bcond_with hip
%bcond_with libxsmm
%bcond_without check
%ifarch x86_64
%bcond_without onednn
%else
%bcond_with onednn
%endif

# The stand-ins for ROCm must never satisfy another package's need for the real libraries.
%global __provides_exclude_from ^%{_libdir}/softmma/
%global __requires_exclude ^lib(amdhip64|rocblas|rocsolver|hipblas|hipblaslt|hipsparselt)\\.so|^pkgconfig\\((hip|rocblas)\\)

Name:           softmma
Version:        0.1.0
Release:        1%{?dist}
Summary:        The bits of GPU matrix cores, computed on any CPU
License:        MIT
Source0:        %{name}-%{version}.tar.xz

BuildRequires:  gcc
BuildRequires:  gcc-c++
BuildRequires:  meson >= 0.61
BuildRequires:  pkgconfig(openblas)
BuildRequires:  pkgconfig(libelf)
BuildRequires:  pkgconfig(libdw)
BuildRequires:  pkgconfig(libzstd)
BuildRequires:  pkgconfig(zlib)
BuildRequires:  (pkgconfig(msgpack-c) or pkgconfig(msgpack))
BuildRequires:  pkgconfig(libzip)
BuildRequires:  pkgconfig(json-c)
%if %{with check}
BuildRequires:  pkgconfig(check)
BuildRequires:  pkgconfig(mpfr)
%endif
%if %{with hip}
BuildRequires:  clang >= 22
BuildRequires:  lld >= 22
%endif
%if %{with libxsmm}
BuildRequires:  libxsmm-devel < 2
%endif
%if %{with onednn}
BuildRequires:  onednn-devel
Recommends:     onednn
%endif
Recommends:     openblas

%description
softmma computes on any CPU the bits that the matrix cores of AMD and NVIDIA
GPUs compute. This package holds the library and the softmma command.

%package devel
Summary:        Headers and build files for softmma
Requires:       %{name}%{?_isa} = %{version}-%{release}

%description devel
The headers, the static library, and the pkg-config and CMake packages.

%package rocm
Summary:        Stand-ins for HIP, rocWMMA and ROCm's matrix libraries, on the CPU
Requires:       %{name}-devel%{?_isa} = %{version}-%{release}
Recommends:     clang >= 22
Recommends:     lld >= 22
Recommends:     rocm-hip-devel
Recommends:     rocm-device-libs

%description rocm
The libraries that `softmma exec` uses, and softmma-hipcc. They have a prefix of
their own, so they can be installed beside a real ROCm.

%prep
%autosetup

%build
%meson -Dpython=disabled -Dexecutor=enabled -Dtensor_files=enabled \
    -Dhip=%{?with_hip:enabled}%{!?with_hip:disabled} \
    -Dlibxsmm=%{?with_libxsmm:enabled}%{!?with_libxsmm:disabled} \
    -Donednn=%{?with_onednn:enabled}%{!?with_onednn:disabled} \
    -Dtests=%{?with_check:enabled}%{!?with_check:disabled}
%meson_build

%install
%meson_install

%if %{with check}
%check
export OMP_WAIT_POLICY=passive
%meson_test
%endif

%files
%license LICENSE
%doc CHANGELOG.md README.md docs
%{_bindir}/softmma
%{_libdir}/libsoftmma.so.0*
%{_mandir}/man1/softmma.1*
%{_datadir}/bash-completion/
%{_datadir}/zsh/

%files devel
%{_includedir}/softmma/
%{_libdir}/libsoftmma.a
%{_libdir}/libsoftmma.so
%{_libdir}/cmake/softmma/
%{_libdir}/pkgconfig/softmma.pc

%files rocm
%{_bindir}/softmma-hipcc
%{_libdir}/softmma/
