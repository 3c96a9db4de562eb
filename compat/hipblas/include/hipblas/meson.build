hipblas_functions = custom_target(
  output: 'hipblas-functions.h',
  command: [hipblas_generate, 'header', rocblas_routines],
  capture: true,
  depend_files: rocblas_generator,
  env: hipblas_generate_env,
  install: true,
  install_dir: rocm_includedir / 'hipblas',
)
