# What installs beside the library and the command: a CMake package, a man page and completion.
static_libraries = ['m', '-pthread']
static_libraries += dl.found() ? 'dl' : []
static_libraries += has_openmp ? '-fopenmp' : []
static_libraries += has_libxsmm ? 'xsmmgen' : []

cmake_templates = {
  'softmma-config.cmake': 'softmma-config.cmake.in',
  'softmma-config-version.cmake': '../compat/packages/version.cmake.in',
}
foreach output, template : cmake_templates
  configure_file(
    input: template,
    output: output,
    configuration: {
      'VERSION': meson.project_version(),
      'INCLUDEDIR': relative['libdir to includedir'],
      'STATIC_LIBRARIES': ';'.join(static_libraries),
    },
    install_dir: get_option('libdir') / 'cmake/softmma',
  )
endforeach

# The page is made by running the command.
if not meson.is_cross_build()
  custom_target(
    output: 'softmma.1',
    command: [import('python').find_installation(), files('man_page.py'), softmma_cli],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif

install_data(
  'completion.bash',
  rename: 'softmma',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)
install_data(
  'completion.zsh',
  rename: '_softmma',
  install_dir: get_option('datadir') / 'zsh/site-functions',
)
