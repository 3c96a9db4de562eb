if not has_executor or meson.is_cross_build() or get_option('b_sanitize') != 'none'
  subdir_done()
endif

# A HIP runtime to preload, which removes each barrier and wait in turn.
removals = shared_library(
  'removals',
  ['late.c', 'removals.c', hip_exports[1]],
  c_args: '-fno-lto',
  dependencies: hip_runtime_dep,
  link_args: ['-Wl,--version-script=' + hip_exports[0].full_path(), '-Wl,--wrap=smx_run'],
)

checks_environment = environment(
  {
    'SOURCES': meson.current_source_dir(),
    'REMOVALS': removals.full_path(),
    'SOFTMMA_ARCH': '',
  },
)
checks_environment.prepend('PATH', meson.project_build_root() / 'compat/hipcc')
test(
  'checks',
  executable('checks', 'checks.c', dependencies: shell_dep),
  depends: [hipcc_needs, removals],
  env: checks_environment,
  suite: 'executor',
  timeout: 600,
)
