# The test matrix, which `validate`, `capture` and the Check suite share.
validation_dependencies = [support_dep, openmp]
validation_library = static_library(
  'validation',
  files('findings.c', 'images.c', 'matrix.c', 'products.c', 'shrink.c', 'trial.c'),
  dependencies: validation_dependencies,
)
validation_dep = declare_dependency(
  link_with: validation_library,
  dependencies: validation_dependencies,
)
