test('client', executable('client', 'frozen/client-0.1.c', dependencies: softmma_dep), suite: 'release')
test('vectors', softmma_cli, args: ['replay', meson.current_source_dir() / 'frozen'], suite: 'release')

# The library again, with the debugging information that abi.py reads. It is never run, so it
# goes without the kernels.
abi_library = shared_library(
  'softmma',
  library_sources,
  c_args: library_args,
  dependencies: library_dependencies,
  gnu_symbol_visibility: 'hidden',
  include_directories: private_include,
  link_args: '-Wl,--version-script=' + version_script,
  link_depends: version_script,
  version: meson.project_version(),
  override_options: ['b_lundef=false', 'debug=true', 'optimization=0'],
  build_by_default: false,
)
alias_target('abi-library', abi_library)
