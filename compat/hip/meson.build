hip_include = include_directories('include')
install_subdir('include/hip', exclude_files: 'softmma/meson.build', install_dir: rocm_includedir)

# gdb needs the types of threadIdx and the rest. A shadow stack would refuse a switch of fibers.
hip_runtime_args = ['-D_GNU_SOURCE', '-g'] + cc.get_supported_arguments('-fcf-protection=none')

hip_version_script = meson.current_source_dir() / 'runtime/amdhip64.map'
libamdhip64 = shared_library(
  'amdhip64',
  files(
    'runtime/device.c',
    'runtime/errors.c',
    'runtime/faults.c',
    'runtime/fiber.c',
    'runtime/lanes.c',
    'runtime/launch.c',
    'runtime/matrix.c',
    'runtime/memory.c',
    'runtime/module.c',
    'runtime/schedule.c',
    'runtime/shared.c',
    'runtime/streams.c',
    'runtime/worker.c',
  ),
  compat_arch,
  c_args: hip_runtime_args,
  dependencies: [softmma_dep, cc.find_library('dl', required: false), openmp, threads],
  gnu_symbol_visibility: 'hidden',
  include_directories: hip_include,
  link_args: ['-Wl,--version-script=' + hip_version_script, '-Wl,-z,nodelete'],
  link_depends: hip_version_script,
  soversion: '6',
  install: true,
  install_dir: rocm_libdir,
  install_rpath: rocm_rpath,
)
hip_dep = declare_dependency(include_directories: hip_include, link_with: libamdhip64)

if meson.can_run_host_binaries()
  hip_generate = executable('generate', 'generate.c', dependencies: softmma_dep, build_rpath: built_library)
  subdir('include/hip/softmma')
endif
