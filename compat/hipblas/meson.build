hipblas_generate = [import('python').find_installation(), '-B', files('entry_points.py')]
hipblas_generate_env = {'PYTHONPATH': meson.project_source_root() / 'compat/rocblas'}
subdir('include/hipblas')
hipblas_include = include_directories('include')
install_subdir('include/hipblas', exclude_files: 'meson.build', install_dir: rocm_includedir)
install_subdir('include/hipblas-common', install_dir: rocm_includedir)

libhipblas = shared_library(
  'hipblas',
  files('auxiliary.c', 'translate.c'),
  custom_target(
    output: 'entry_points.c',
    command: [hipblas_generate, 'source', rocblas_routines],
    capture: true,
    depend_files: rocblas_generator,
    env: hipblas_generate_env,
  ),
  hipblas_functions,
  dependencies: [hip_dep, rocblas_dep],
  gnu_symbol_visibility: 'hidden',
  include_directories: hipblas_include,
  override_options: 'optimization=0', # it only passes arguments on
  soversion: '2',
  install: true,
  install_dir: rocm_libdir,
  install_rpath: rocm_rpath,
)
hipblas_dep = declare_dependency(
  include_directories: hipblas_include,
  link_with: libhipblas,
  sources: hipblas_functions,
)
