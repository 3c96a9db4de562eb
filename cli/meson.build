subdir('support')

cli_sources = files(
  'list.c',
  'main.c',
)
cli_args = []
cli_dependencies = [support_dep]

softmma_cli = executable(
  'softmma',
  cli_sources,
  c_args: cli_args,
  dependencies: cli_dependencies,
  install: true,
  install_rpath: '$ORIGIN' / '..' / get_option('libdir'),
)
