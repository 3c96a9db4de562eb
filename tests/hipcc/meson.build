# A program must be built with the sanitizer that its libraries have, so those builds stop here.
if meson.is_cross_build() or get_option('b_sanitize') != 'none'
  subdir_done()
endif

hipcc_environment = environment({'SOURCES': meson.current_source_dir(), 'SOFTMMA_ARCH': ''})
hipcc_environment.prepend('PATH', meson.project_build_root() / 'compat/hipcc')
foreach name : ['programs', 'overruns']
  test(
    name,
    executable(name, name + '.c', dependencies: shell_dep),
    depends: [hipcc_needs, librocblas],
    env: hipcc_environment,
    suite: 'hipcc',
    timeout: 600,
  )
endforeach
