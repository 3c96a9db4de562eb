# Runs AMDGPU code objects. It is part of libamdhip64, and of nothing that only multiplies matrices.
executor_sources = files('error.c')
executor_parts = []
executor_needs = [softmma_dep, math, openmp, threads]

subdir('isa')
subdir('load')
subdir('instructions')
subdir('run')

executor_dep = declare_dependency(
  dependencies: executor_needs,
  link_with: static_library(
    'executor',
    executor_sources,
    dependencies: executor_needs,
    gnu_symbol_visibility: 'hidden',
    link_whole: executor_parts,
    pic: true,
  ),
)
