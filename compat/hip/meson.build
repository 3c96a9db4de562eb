hip_include = include_directories('include')
install_subdir('include/hip', install_dir: rocm_includedir)

hip_version_script = meson.current_source_dir() / 'runtime/amdhip64.map'
libamdhip64 = shared_library(
  'amdhip64',
  files(
    'runtime/device.c',
    'runtime/errors.c',
    'runtime/memory.c',
    'runtime/streams.c',
  ),
  c_args: ['-D_DEFAULT_SOURCE'],
  dependencies: [softmma_dep, openmp, threads],
  gnu_symbol_visibility: 'hidden',
  include_directories: hip_include,
  link_args: '-Wl,--version-script=' + hip_version_script,
  link_depends: hip_version_script,
  soversion: '6',
  install: true,
  install_dir: rocm_libdir,
  install_rpath: rocm_rpath,
)
hip_dep = declare_dependency(include_directories: hip_include, link_with: libamdhip64)
