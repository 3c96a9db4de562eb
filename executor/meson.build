# Runs AMDGPU code objects. It is part of libamdhip64 and the command, and not of libsoftmma.
executor_sources = files('error.c')
executor_parts = []
executor_needs = [softmma_dep, math, openmp, threads]

# Loops over lanes must become vector code, and nothing reads the host's floating-point flags.
executor_flags = ['-ftree-vectorize', '-fopenmp-simd', '-funroll-loops']
executor_flags += ['-fno-math-errno', '-fno-trapping-math']

# Such a loop joins its conditions with & and |, which do not branch. A few stay scalar all the same.
executor_flags += cc.get_supported_arguments(
  '-Wno-bitwise-conditional-parentheses',
  '-Wno-bitwise-instead-of-logical',
  '-Wno-pass-failed',
)

subdir('isa')
subdir('load')
subdir('instructions')
subdir('run')
subdir('check')
subdir('inspect')

executor_dep = declare_dependency(
  dependencies: executor_needs,
  link_with: static_library(
    'executor',
    executor_sources,
    c_args: executor_flags,
    dependencies: executor_needs,
    gnu_symbol_visibility: 'hidden',
    link_whole: executor_parts,
    pic: true,
  ),
)
