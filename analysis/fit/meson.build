# The inference of an arithmetic from captured cases, and the inputs that a capture needs for it.
fit_sources = files(
  'builtins.c',
  'cases.c',
  'climb.c',
  'constants.c',
  'examine.c',
  'file.c',
  'fit.c',
  'judge.c',
  'open.c',
  'probes.c',
  'quick.c',
  'search.c',
  'words.c',
)

fit_dep = declare_dependency(
  link_with: static_library('fit', fit_sources, dependencies: analysis_dep),
  dependencies: analysis_dep,
)
