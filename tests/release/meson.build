foreach client : ['client-0.1']
  test(client, executable(client, f'frozen/@client@.c', dependencies: softmma_dep), suite: 'release')
endforeach
test('vectors', softmma_cli, args: ['replay', meson.current_source_dir() / 'frozen'], suite: 'release')

# The library again, with the debugging information that abi.py reads.
shared_library(
  'softmma',
  library_sources,
  c_args: library_args,
  dependencies: library_dependencies,
  gnu_symbol_visibility: 'hidden',
  include_directories: private_include,
  link_whole: library_parts,
  link_args: '-Wl,--version-script=' + version_script,
  link_depends: version_script,
  version: meson.project_version(),
  override_options: ['debug=true', 'optimization=0'],
  build_by_default: false,
)
