library_sources += files(
  'backend.c',
  'execute.c',
  'gemm.c',
  'image_map.c',
  'isa.c',
  'native.c',
  'operands.c',
  'packed.c',
)

subdir('kernels')

subdir('blas')
