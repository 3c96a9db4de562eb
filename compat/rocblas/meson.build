rocblas_generator = files('generate.py')
rocblas_generate = [import('python').find_installation(), rocblas_generator]
rocblas_routines = files('routines.txt')
subdir('include/rocblas/internal')
rocblas_include = include_directories('include')
install_subdir('include/rocblas', exclude_files: 'internal/meson.build', install_dir: rocm_includedir)

# A thousand functions that only fill in a structure: not worth the optimizer's time.
rocblas_entry_points = static_library(
  'entry_points',
  custom_target(
    output: 'entry_points.c',
    command: [rocblas_generate, 'source', rocblas_routines],
    capture: true,
  ),
  rocblas_functions,
  include_directories: [rocblas_include, public_include],
  override_options: 'optimization=0',
)

librocblas = shared_library(
  'rocblas',
  files('call.c', 'copy.c', 'elementwise.c', 'forward.c', 'gemm.c', 'handle.c', 'work.c'),
  compat_arch,
  openblas_loader,
  rocblas_functions,
  c_args: openblas_loader_args,
  dependencies: [dl, hip_dep, math, softmma_dep, threads],
  gnu_symbol_visibility: 'hidden',
  include_directories: [rocblas_include, private_include],
  link_whole: rocblas_entry_points,
  soversion: '4',
  install: true,
  install_dir: rocm_libdir,
  install_rpath: rocm_rpath,
)
rocblas_dep = declare_dependency(
  include_directories: rocblas_include,
  link_with: librocblas,
  sources: rocblas_functions,
)
