# As in tests/hipcc, a program must be built with the sanitizer that its libraries have.
if meson.is_cross_build() or get_option('b_sanitize') != 'none'
  subdir_done()
endif

debugger_environment = environment({'SOURCES': meson.current_source_dir(), 'SOFTMMA_ARCH': ''})
debugger_environment.prepend('PATH', meson.project_build_root() / 'compat/hipcc')
debugger_environment.prepend('PATH', meson.project_build_root() / 'cli')
foreach name : ['values', 'paths', 'products']
  test(
    name,
    executable('debugger_' + name, name + '.c', dependencies: shell_dep),
    depends: [hipcc_needs, librocblas, softmma_cli],
    env: debugger_environment,
    suite: 'debugger',
    timeout: 600,
  )
endforeach
