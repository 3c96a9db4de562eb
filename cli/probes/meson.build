# Holds the executor's floating instructions against a card.
probe_sources = files('cases.c', 'files.c', 'list.c')
probe_needs = [support_dep]

has_probes = has_hip and not get_option('wheel') and has_executor
if has_probes
  generate_probes = executable(
    'generate',
    ['generate.c', 'list.c'],
    c_args: '-Wno-missing-field-initializers',
    include_directories: private_include,
    override_options: ['optimization=0', 'b_sanitize=none', 'b_coverage=false'],
    native: true,
  )

  probe_modules = []
  foreach row : device_targets
    target = row[0]
    if not target.startswith('gfx')
      continue
    endif
    object = custom_target(
      input: custom_target(output: target + '.c', command: [generate_probes, target], capture: true),
      output: target + '.o',
      command: device_compile + [
        ['--target=amdgcn-amd-amdhsa', '-mcpu=' + target, '-c'],
        '-mcode-object-version=@0@'.format(row[1]),
        # A 16-bit operand is then spelt as a whole register on every target.
        ['-Xclang', '-target-feature', '-Xclang', '-real-true16'],
      ],
      depend_files: device_headers,
    )
    module = custom_target(input: object, output: target + '.co', command: device_link)
    probe_modules += [module, target.startswith('gfx9') ? 'W64' : 'W32', ','.join(row[2])]
  endforeach

  probe_sources += files('run.c')
  probe_sources += custom_target(
    output: 'modules.c',
    command: [embed, 'probe_modules', probe_modules],
    capture: true,
  )
  probe_needs += executor_dep

  # So that linters find flags for it in this build too.
  static_library('absent', 'absent.c', dependencies: probe_needs, build_by_default: false)
else
  probe_sources += files('absent.c')
endif

probes_dep = declare_dependency(
  link_with: static_library('probes', probe_sources, dependencies: probe_needs),
  dependencies: probe_needs,
)
