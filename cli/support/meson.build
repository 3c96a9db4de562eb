# What the command line shares with the tests and the benchmark.
support_sources = files(
  'arithmetic_file.c',
  'array.c',
  'files.c',
  'npy.c',
  'operands.c',
  'options.c',
  'output.c',
  'progress.c',
  'report.c',
  'scale_files.c',
  'stored.c',
  'vectors_read.c',
  'vectors_walk.c',
)

support_library = static_library(
  'support',
  support_sources,
  c_args: '-D_XOPEN_SOURCE=700',
  dependencies: analysis_dep,
)

support_dep = declare_dependency(
  include_directories: include_directories('..'),
  link_with: support_library,
  dependencies: analysis_dep,
)
