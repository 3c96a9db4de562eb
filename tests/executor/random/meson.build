# The host's side is a library that clang builds for this machine, and that calls back into compare.
if not (has_executor and has_hip) or meson.is_cross_build()
  subdir_done()
endif

test(
  'random_programs',
  find_program('python3'),
  args: [
    ['-B', files('check.py'), '--clang', device_cc.full_path(), '--kernels', '8'],
    executable(
      'compare',
      ['compare.c', 'inputs.c'],
      dependencies: [executor_dep, cc.find_library('dl')],
      export_dynamic: true,
    ),
  ],
  suite: 'executor',
  timeout: 600,
)
