harness_dep = declare_dependency(
  include_directories: include_directories('support'),
  link_with: static_library('harness', ['support/drawn.c', 'support/harness.c'], dependencies: [check, support_dep]),
  dependencies: [check, support_dep],
)

subdir('cli')
subdir('analysis') # after cli, whose shell it uses
subdir('core')
subdir('drop_in')
subdir('executor')
subdir('hip')
subdir('faults') # after drop_in and hip, whose helpers it uses
subdir('graph')
subdir('hip_runtime')
subdir('hipcc')
subdir('debugger') # after hipcc, whose driver it uses
subdir('kernels')
subdir('native')
subdir('release')
