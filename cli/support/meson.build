# What the command line shares with the tests and the benchmark.
support_sources = files(
  'arithmetic_file.c',
  'array.c',
  'files.c',
  'operands.c',
  'options.c',
  'output.c',
  'pipes.c',
  'progress.c',
  'report.c',
  'scale_files.c',
  'shapes.c',
  'stored.c',
  'vectors_read.c',
  'vectors_walk.c',
)
support_needs = [analysis_dep]
subdir('tensors')

support_library = static_library(
  'support',
  support_sources,
  c_args: '-D_XOPEN_SOURCE=700',
  dependencies: support_needs,
)

support_dep = declare_dependency(
  include_directories: include_directories('..'),
  link_with: support_library,
  dependencies: support_needs,
)
