hipcc_targets = custom_target(
  output: 'targets.txt',
  command: [hip_generate, 'targets'],
  capture: true,
  install: true,
  install_dir: rocm_prefix / 'share',
)
install_subdir('softmma_hipcc', exclude_directories: '__pycache__', install_dir: rocm_prefix / 'share')

# The build tree's own, which is what the tests run.
source_root = meson.project_source_root()
build_root = meson.project_build_root()
hipcc = configure_file(
  input: 'softmma-hipcc.in',
  output: 'softmma-hipcc',
  configuration: {
    'VERSION': meson.project_version(),
    'PACKAGE_PARENT': meson.current_source_dir(),
    'TARGETS': hipcc_targets.full_path(),
    'INCLUDES': ':'.join(
      source_root / 'compat/hip/include',
      build_root / 'compat/hip/include',
      source_root / 'compat/rocwmma/include',
      source_root / 'include',
    ),
    'LIBRARIES': ':'.join(build_root / 'compat/hip', build_root / 'src'),
  },
)
hipcc_needs = [hipcc_targets, hip_builtins, libamdhip64]

# It installs as the private prefix's bin/hipcc, where Makefiles written for ROCm look, and
# softmma-hipcc is a link to that.
install_data(
  configure_file(
    input: 'softmma-hipcc.in',
    output: 'installed-hipcc',
    configuration: {
      'VERSION': meson.project_version(),
      'PACKAGE_PARENT': '../share',
      'TARGETS': '../share/targets.txt',
      'INCLUDES': ':'.join('../include', '../../..' / relative['libdir to includedir']),
      'LIBRARIES': '../lib:../../..',
    },
  ),
  rename: 'hipcc',
  install_dir: rocm_prefix / 'bin',
  install_mode: 'rwxr-xr-x',
)
install_symlink(
  'softmma-hipcc',
  pointing_to: relative['bindir to libdir'] / 'softmma/rocm/bin/hipcc',
  install_dir: get_option('bindir'),
)

# CMake's HIP language refuses a compiler with hipcc in its name, and wants this package.
install_symlink('amdclang++', pointing_to: 'hipcc', install_dir: rocm_prefix / 'bin')
install_data('hip-lang-config.cmake', install_dir: rocm_libdir / 'cmake/hip-lang')
