if not (has_executor and amdgpu_cc.found() and amdgpu_ld.found())
  subdir_done()
endif

counted = []
foreach machine : machines
  counted += custom_target(
    input: 'kernels.S',
    output: '.'.join('kernels', machine[0], machine[2], 'counted'),
    command: [
      [amdgpu_cc, '--target=amdgcn-amd-amdhsa', '-nogpulib', '--ld-path=' + amdgpu_ld.full_path()],
      ['-mcpu=' + machine[0], '-D' + machine[1], '-DLANES=' + machine[2]],
      machine[2] == '64' ? ['-Xclangas', '-target-feature', '-Xclangas', '+wavefrontsize64'] : [],
      ['@INPUT@', '-o', '@OUTPUT@'],
    ],
    depend_files: '../instructions/kernels/cases.h',
  )
endforeach

counts = executable(
  'counts',
  ['counts.c', '../instructions/objects.c'],
  c_args: '-DOBJECTS="@0@"'.format(meson.current_build_dir()),
  dependencies: [harness_dep, executor_dep],
)
test('summary', counts, depends: counted, env: {'OMP_NUM_THREADS': '4'}, suite: 'executor')
alias_target('summary-tests', counts, counted)
