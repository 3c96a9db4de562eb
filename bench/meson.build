sgemm = dependency('openblas', required: get_option('openblas'))
if sgemm.found()
  bench = executable(
    'bench',
    'arithmetics.c',
    'chart.c',
    'fragments.c', 'general.c',
    'main.c',
    'results.c',
    'shapes.c',
    'timing.c',
    'workload.c',
    dependencies: [sgemm, support_dep],
  )
  subdir('drop_in')
endif
