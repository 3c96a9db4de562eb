# What the command line shares with the tests and the benchmark.
support_sources = files(
  'inputs.c',
)

support_dep = declare_dependency(
  include_directories: include_directories('..'),
  link_with: static_library('support', support_sources, dependencies: [math, softmma_dep]),
  dependencies: [math, softmma_dep],
)
