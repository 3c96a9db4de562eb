shell_dep = declare_dependency(
  include_directories: include_directories('.'),
  link_with: static_library('shell', 'shell.c', dependencies: harness_dep),
  dependencies: harness_dep,
)

shell_environment = environment({
  'VECTORS': meson.current_source_dir() / '..' / 'vectors',
  'SAMPLES': meson.current_source_dir() / 'samples',
  'TILED_GEMM': tiled_gemm_example.full_path(),
})
shell_environment.prepend('PATH', meson.project_build_root() / 'cli')

# The command as it is without libzip and json-c: these readers are linked before the real ones.
bare_cli = executable(
  'softmma-bare',
  '../../cli/support/tensors/absent.c',
  objects: softmma_cli.extract_all_objects(recursive: false),
  dependencies: cli_dependencies,
)
shell_environment.prepend('PATH', meson.current_build_dir())

foreach name : [
  'arithmetic',
  'batches',
  'gemm',
  'layout',
  'npy',
  'output',
  'raw',
  'replay',
  'scales',
  'stored',
  'usage',
  'vectors',
] + (has_tensor_files ? ['tensors'] : [])
  test(
    name,
    executable(name, name + '.c', dependencies: shell_dep),
    depends: [softmma_cli, bare_cli, tiled_gemm_example],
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
