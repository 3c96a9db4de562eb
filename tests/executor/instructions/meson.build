test(
  'opcodes',
  executable('opcodes', 'opcodes.c', dependencies: [harness_dep.partial_dependency(includes: true), executor_dep]),
  suite: 'executor',
)

amdgpu_cc = find_program('clang-22', 'clang', version: '>=22', required: false)
amdgpu_ld = find_program('ld.lld-22', 'ld.lld', version: '>=22', required: false)
if not (has_executor and amdgpu_cc.found() and amdgpu_ld.found())
  subdir_done()
endif

subjects = [
  'compiled',
  'layouts',
  'exchanges',
  'libraries',
  'memory',
  'modifiers',
  'scalar',
  'waits',
]
machines = [
  ['gfx908', 'GFX908', '64'],
  ['gfx90a', 'GFX90A', '64'],
  ['gfx942', 'GFX942', '64'],
  ['gfx950', 'GFX950', '64'],
  ['gfx1100', 'GFX11', '32'],
  ['gfx1100', 'GFX11', '64'],
  ['gfx1201', 'GFX12', '32'],
  ['gfx1201', 'GFX12', '64'],
]

cases = []
foreach subject : subjects + 'wild'
  foreach machine : machines
    cases += custom_target(
      input: 'kernels' / subject + '.S',
      output: '.'.join(subject, machine[0], machine[2], subject == 'wild' ? 'wild' : 'cases'),
      command: [
        [amdgpu_cc, '--target=amdgcn-amd-amdhsa', '-nogpulib', '--ld-path=' + amdgpu_ld.full_path()],
        ['-mcpu=' + machine[0], '-D' + machine[1], '-DLANES=' + machine[2]],
        machine[2] == '64' ? ['-Xclangas', '-target-feature', '-Xclangas', '+wavefrontsize64'] : [],
        ['@INPUT@', '-o', '@OUTPUT@'],
      ],
      depend_files: 'kernels/cases.h',
    )
  endforeach
endforeach

programs = []
foreach name : ['run', 'wild']
  programs += executable(
    name,
    [name + '.c', 'objects.c'],
    c_args: '-DOBJECTS="@0@"'.format(meson.current_build_dir()),
    dependencies: [harness_dep, executor_dep],
  )
  test('instructions_' + name, programs[-1], depends: cases, suite: 'executor', timeout: 120)
endforeach
alias_target('instruction-tests', programs, cases)
