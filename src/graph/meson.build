library_sources += files(
  'features.c',
  'graph.c',
  'ids.c',
  'operators.c',
  'relation_mm.c',
)

# These are plain loops, which need the compiler's whole vectoriser.
library_parts += static_library(
  'graph_kernels',
  files('kernels_f32.c', 'kernels_f64.c'),
  c_args: ['-ftree-vectorize', '-fno-trapping-math', '-fno-strict-aliasing'],
  gnu_symbol_visibility: 'hidden',
  include_directories: private_include,
)
