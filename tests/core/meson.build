core_support_dep = declare_dependency(
  link_with: static_library(
    'core_support',
    files('support/grid.c', 'support/objects.c', 'support/product.c'),
    dependencies: harness_dep,
  ),
  dependencies: [harness_dep, threads],
)

foreach name : [
  'fragment_loop',
  'fragments',
  'gemm',
]
  program = executable(name, name + '.c', dependencies: core_support_dep)
  test(name, program, suite: 'core', timeout: 300)
endforeach
