test(
  'host_api',
  executable('host_api', 'host_api.c', dependencies: [harness_dep, hip_dep]),
  suite: 'hipcc',
)

test(
  'rewriter',
  find_program('python3'),
  args: ['-B', files('rewriter.py')],
  env: {'PYTHONPATH': meson.project_source_root() / 'compat/hipcc'},
  suite: 'hipcc',
)

# A program must be built with the sanitizer that its libraries have, so those builds stop here.
has_cxx = find_program('clang++-22', 'g++', required: false).found()
if not has_cxx or meson.is_cross_build() or get_option('b_sanitize') != 'none'
  subdir_done()
endif

hipcc_environment = environment({'SOURCES': meson.current_source_dir(), 'SOFTMMA_ARCH': ''})
hipcc_environment.prepend('PATH', meson.project_build_root() / 'compat/hipcc')
test(
  'programs',
  executable('programs', 'programs.c', dependencies: shell_dep),
  depends: hipcc_needs,
  env: hipcc_environment,
  suite: 'hipcc',
  timeout: 300,
)

# The hip backend's kernels, compiled for the CPU. Only CI asks for them.
foreach name, source : has_hip ? device_sources : {}
  if name.startswith('gfx') and not name.contains('generic')
    custom_target(
      input: source,
      output: name + '.so',
      command: [
        [hipcc, '--genco', '-O0', '--offload-arch=' + name.split('-')[0]],
        name.endswith('w64') ? '-mwavefrontsize64' : [],
        ['-I', meson.project_source_root() / 'src/hip/device', '-MD', '-MF', '@DEPFILE@'],
        ['-x', 'hip', '@INPUT@', '-o', '@OUTPUT@'],
      ],
      depends: hipcc_needs,
      depfile: name + '.d',
    )
  endif
endforeach
