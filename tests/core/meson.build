core_support_dep = declare_dependency(
  link_with: static_library(
    'core_support',
    files('support/grid.c', 'support/legal.c', 'support/objects.c', 'support/product.c'),
    dependencies: harness_dep,
  ),
  dependencies: [harness_dep, threads],
)

core_tests = [
  'fragment_loop',
  'fragments',
  'gemm',
  'layouts',
  'walk',
]

mpfr = dependency('mpfr', required: false)
if mpfr.found()
  core_tests += ['formats', 'gemm_epilogue']
  core_support_dep = declare_dependency(
    link_with: static_library('exact', 'support/exact.c', dependencies: [mpfr, softmma_dep]),
    dependencies: [core_support_dep, mpfr],
  )
endif

foreach name : core_tests
  program = executable(name, name + '.c', dependencies: core_support_dep)
  test(name, program, suite: 'core', timeout: 300)
endforeach
