foreach name : ['matrix', 'silicon']
  program = executable(name, name + '.c', dependencies: [harness_dep, validation_dep])
  test(name, program, suite: 'hip', timeout: 600)
endforeach

if not has_hip
  subdir_done()
endif

fakes = []
fake_environment = environment()
fake_environment.prepend('PATH', meson.project_build_root() / 'cli')
fake_environment.set('VECTORS', meson.project_source_root() / 'tests/vectors')
foreach version, args : {'5': [], '6': ['-DSIMULATED']}
  fakes += shared_module(
    'fake_hip_' + version,
    'fake_runtime.c',
    c_args: ['-D_GNU_SOURCE', args],
    dependencies: [softmma_static_dep, probes_dep],
    include_directories: private_include,
  )
  fake_environment.set('FAKE_HIP_' + version, fakes[-1].full_path())
endforeach

programs = {'commands': shell_dep, 'host': [harness_dep, validation_dep, probes_dep, dl]}
if has_probes
  programs += {'probes': shell_dep}
endif
foreach name, dependency : programs
  program = executable(
    name,
    name + '.c',
    dependencies: dependency,
    include_directories: private_include,
  )
  test(
    name,
    program,
    depends: [fakes, softmma_cli],
    env: fake_environment,
    suite: 'hip',
    timeout: 300,
  )
endforeach

# It looks inside the library, so it links the static one.
disassembly_test = executable(
  'disassembly',
  ['disassembly.c', '../support/harness.c'],
  dependencies: [check, softmma_static_dep],
  include_directories: [private_include, include_directories('../support')],
)
objdump = find_program('llvm-objdump-22', required: false)
readelf = find_program('llvm-readelf-22', required: false)
if objdump.found() and readelf.found()
  tools = {'OBJDUMP': objdump.full_path(), 'READELF': readelf.full_path()}
  test('disassembly', disassembly_test, env: tools, suite: 'hip', timeout: 300)
endif
