rocblas_functions = custom_target(
  output: 'rocblas-functions.h',
  command: [rocblas_generate, 'header', rocblas_routines],
  capture: true,
  install: true,
  install_dir: rocm_includedir / 'rocblas/internal',
)
