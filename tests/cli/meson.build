shell_dep = declare_dependency(
  include_directories: include_directories('.'),
  link_with: static_library('shell', 'shell.c', dependencies: harness_dep),
  dependencies: harness_dep,
)

shell_environment = environment({
  'VECTORS': meson.current_source_dir() / '..' / 'vectors',
  'TILED_GEMM': tiled_gemm_example.full_path(),
})
shell_environment.prepend('PATH', meson.project_build_root() / 'cli')

foreach name : [
  'arithmetic',
  'gemm',
  'layout',
  'npy',
  'output',
  'replay',
  'scales',
  'stored',
  'usage',
  'vectors',
]
  test(
    name,
    executable(name, name + '.c', dependencies: shell_dep),
    depends: [softmma_cli, tiled_gemm_example],
    env: shell_environment,
    suite: 'cli',
    timeout: 300,
  )
endforeach

# Only clang can link it, and only tests/cli/fuzz asks for it.
executable(
  'fuzz_readers',
  'fuzz_readers.c',
  dependencies: support_dep,
  link_args: '-fsanitize=fuzzer',
  build_by_default: false,
)
