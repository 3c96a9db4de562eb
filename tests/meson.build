harness_dep = declare_dependency(
  include_directories: include_directories('support'),
  link_with: static_library('harness', 'support/harness.c', dependencies: [check, support_dep]),
  dependencies: [check, support_dep],
)

subdir('cli')
subdir('analysis') # after cli, whose shell it uses
subdir('core')
subdir('drop_in')
subdir('faults')
subdir('graph')
subdir('hip')
subdir('hipcc')
subdir('kernels')
subdir('native')
subdir('release')
