hip_builtins = custom_target(
  output: 'matrix_builtins.hpp',
  command: [hip_generate, 'builtins'],
  capture: true,
  install: true,
  install_dir: rocm_includedir / 'hip/softmma',
)
