subdir('support')
subdir('probes')

cli_sources = files(
  'analysed.c',
  'arithmetic.c',
  'capture.c',
  'capture_directed.c',
  'compare.c',
  'debug.c',
  'demo.c',
  'exec.c',
  'explain.c',
  'findings.c',
  'fit.c',
  'fit_report.c',
  'gemm.c',
  'identify.c',
  'installation.c',
  'layout.c',
  'layout_map.c',
  'layout_svg.c',
  'list.c',
  'main.c',
  'probes/survey.c',
  'product.c',
  'replay.c',
  'setup_hip.c',
  'validate.c',
)
cli_args = []
cli_dependencies = [analysis_dep, support_dep, dl, fit_dep, validation_dep, probes_dep]

softmma_cli = executable(
  'softmma',
  cli_sources,
  c_args: cli_args,
  dependencies: cli_dependencies,
  build_rpath: get_option('wheel') ? '' : built_library,
  install: true,
  install_rpath: get_option('wheel') ? '' : '$ORIGIN' / relative['bindir to libdir'],
)
