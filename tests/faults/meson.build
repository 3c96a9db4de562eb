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
    ['malloc', 'calloc', 'aligned_alloc', 'realloc', 'strdup', 'free'],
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

faulty_cli = executable(
  'softmma-faulty',
  'saboteur.c',
  objects: softmma_cli.extract_all_objects(recursive: false),
  link_args: '-Wl,--wrap=fsync',
  dependencies: [failing_allocator_dep, cli_dependencies],
)

faulty_environment = shell_environment
faulty_environment.prepend('PATH', meson.current_build_dir())
test(
  'command',
  executable(
    'command',
    'command.c',
    c_args: '-DSANITIZED=@0@'.format((get_option('b_sanitize') != 'none').to_int()),
    dependencies: shell_dep,
  ),
  depends: [softmma_cli, faulty_cli],
  env: faulty_environment,
  suite: 'faults',
  timeout: 300,
)
