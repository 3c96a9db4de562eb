# The inference of an arithmetic from captured cases, and the inputs that a capture needs for it.
fit_sources = files(
  'probes.c',
)

fit_dep = declare_dependency(
  link_with: static_library('fit', fit_sources, dependencies: analysis_dep),
  dependencies: analysis_dep,
)
