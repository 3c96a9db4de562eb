if not has_probes
  subdir_done()
endif

compiled_kernels = []
foreach arch : ['gfx908', 'gfx90a', 'gfx942', 'gfx950', 'gfx1100', 'gfx1201']
  object = custom_target(
    input: 'kernels.h',
    output: arch + '.o',
    command: device_compile + ['--target=amdgcn-amd-amdhsa', '-mcpu=' + arch, '-c'],
    depend_files: device_headers,
  )
  compiled_kernels += custom_target(input: object, output: arch + '.co', command: device_link)
endforeach

lanes_dep = declare_dependency(
  link_with: static_library('lanes', 'lanes.c', dependencies: [harness_dep, probes_dep]),
  dependencies: [harness_dep, probes_dep],
)

float_tests = {'captures': [], 'compiled': [], 'hosts': [], 'ordinary': [], 'small_floats': []}
if mpfr.found()
  float_tests += {'bounds': mpfr}
endif
foreach name, needs : float_tests
  test(
    'floats_' + name,
    executable(name, name + '.c', dependencies: [lanes_dep, needs]),
    depends: compiled_kernels,
    env: {'KERNELS': meson.current_build_dir()},
    suite: 'executor',
    timeout: 300,
  )
endforeach
