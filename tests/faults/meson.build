routes_dep = declare_dependency(
  include_directories: include_directories('../core'),
  link_with: static_library(
    'routes',
    'routes.c',
    include_directories: '../core',
    dependencies: core_support_dep,
  ),
  dependencies: core_support_dep,
)

# The linker can wrap only the calls that it sees, so this holds the whole library.
failing_allocator_dep = declare_dependency(
  sources: 'allocator.c',
  link_whole: libsoftmma.get_static_lib(),
  link_args: '-Wl,--wrap=' + ',--wrap='.join(
    ['malloc', 'calloc', 'aligned_alloc', 'realloc', 'posix_memalign', 'strdup', 'free'],
  ),
  dependencies: library_dependencies,
)

foreach name, extra : {
  'arguments': [],
  'fork': openmp,
  'huge': [],
  'memory': failing_allocator_dep,
  'threads': [],
}
  program = executable(
    name,
    name + '.c',
    c_args: '-Wno-unknown-pragmas',
    dependencies: [routes_dep, extra],
  )
  test(name, program, suite: 'faults', timeout: 300)
endforeach

# The libraries share a few objects, and each has its own copy of those.
test(
  'drop_in_memory',
  executable(
    'drop_in_memory',
    'drop_in_memory.c',
    include_directories: '../drop_in',
    objects: [
      hip_runtime.extract_all_objects(recursive: true),
      hipblaslt_common.extract_all_objects(recursive: true),
      libhipblaslt.extract_objects('release.c'),
      libhipsparselt.extract_all_objects(recursive: true),
      librocblas.extract_all_objects(recursive: true),
      rocblas_core.extract_all_objects(recursive: true),
    ],
    link_args: '-Wl,--allow-multiple-definition',
    link_with: [drop_in_support, lt_epilogue, rocblas_entry_points],
    dependencies: [
      executor_dep,
      failing_allocator_dep,
      harness_dep,
      drop_in_dep.partial_dependency(includes: true, sources: true),
      hipblaslt_dep.partial_dependency(includes: true),
    ],
  ),
  suite: 'faults',
)

faulty_cli = executable(
  'softmma-faulty',
  'saboteur.c',
  objects: softmma_cli.extract_all_objects(recursive: false),
  link_args: '-Wl,--wrap=fsync',
  dependencies: [failing_allocator_dep, cli_dependencies],
)

faulty_environment = shell_environment
faulty_environment.prepend('PATH', meson.current_build_dir())
faulty_needs = [softmma_cli, faulty_cli]
if has_hip
  faulty_environment.set('SOFTMMA_HIP_RUNTIME', fakes[0].full_path())
  faulty_environment.set('FAKE_HIP_ARCH', 'sm_90')
  faulty_environment.set('FAKE_HIP_FAULT', 'tiles')
  faulty_needs += fakes[0]
endif
foreach name : ['analysis_memory', 'command']
  program = executable(
    name,
    name + '.c',
    c_args: [
      '-DSANITIZED=@0@'.format((get_option('b_sanitize') != 'none').to_int()),
      '-DHAS_TENSOR_FILES=@0@'.format(has_tensor_files.to_int()),
    ],
    dependencies: shell_dep,
  )
  test(name, program, depends: faulty_needs, env: faulty_environment, suite: 'faults', timeout: 300)
endforeach
