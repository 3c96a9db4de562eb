# The test matrix, which `validate`, `capture` and the Check suite share.
validation_library = static_library(
  'validation',
  files('images.c', 'matrix.c', 'products.c', 'shrink.c', 'trial.c'),
  dependencies: analysis_dep,
)
validation_dep = declare_dependency(link_with: validation_library, dependencies: analysis_dep)
