hip_include = include_directories('include')

hip_export_list = files('runtime/exports.txt')
hip_exports = custom_target(
  input: ['runtime/exports.py', hip_export_list],
  output: ['amdhip64.map', 'lacking.c'],
  command: [import('python').find_installation(), '@INPUT@', '@OUTPUT@'],
)

hip_runtime_needs = [analysis_dep, executor_dep, cc.find_library('dl', required: false)]
hip_runtime_include = [hip_include, include_directories('../..', 'runtime')]
hip_runtime = static_library(
  'hip_runtime',
  files(
    'runtime/allocations.c',
    'runtime/blocks.c',
    'runtime/call.c',
    'runtime/capture.c',
    'runtime/cards.c',
    'runtime/checks.c',
    'runtime/contexts.c',
    'runtime/copies.c',
    'runtime/debugging.c',
    'runtime/device.c',
    'runtime/errors.c',
    'runtime/events.c',
    'runtime/exports.c',
    'runtime/fat_binaries.c',
    'runtime/fills.c',
    'runtime/fresh.c',
    'runtime/functions.c',
    'runtime/graph.c',
    'runtime/graph_exec.c',
    'runtime/handles.c',
    'runtime/hostcall.c',
    'runtime/kernel.c',
    'runtime/launch.c',
    'runtime/libraries.c',
    'runtime/list.c',
    'runtime/memory.c',
    'runtime/module.c',
    'runtime/nodes.c',
    'runtime/order.c',
    'runtime/pending.c',
    'runtime/per_thread.c',
    'runtime/pointers.c',
    'runtime/pools.c',
    'runtime/printf.c',
    'runtime/properties.c',
    'runtime/races.c',
    'runtime/saved_cases.c',
    'runtime/services.c',
    'runtime/spans.c',
    'runtime/strays.c',
    'runtime/streams.c',
    'runtime/summaries.c',
    'runtime/transfers.c',
    'runtime/typed_nodes.c',
    'runtime/user_objects.c',
    'runtime/work.c',
  ),
  compat_arch,
  c_args: '-D_GNU_SOURCE',
  dependencies: hip_runtime_needs,
  include_directories: hip_runtime_include,
  pic: true,
)
hip_runtime_dep = declare_dependency(
  dependencies: hip_runtime_needs,
  include_directories: hip_runtime_include,
  link_whole: hip_runtime,
)
if get_option('wheel')
  subdir_done()
endif

install_subdir('include/hip', install_dir: rocm_includedir)

# The version script alone decides what is exported.
libamdhip64 = shared_library(
  'amdhip64',
  hip_exports[1],
  c_args: '-fno-lto', # which would lose lacking.c's .symver
  dependencies: hip_runtime_dep,
  link_args: [
    '-Wl,--version-script=' + hip_exports[0].full_path(),
    '-Wl,-Bsymbolic-functions',
    '-Wl,-z,nodelete',
  ],
  soversion: '7',
  install: true,
  install_dir: rocm_libdir,
  install_rpath: rocm_rpath,
)

# The loader knows a library by its inode, so a process that asks for both names gets one runtime.
libamdhip64_6 = custom_target(
  output: 'libamdhip64.so.6',
  command: ['ln', '-sf', 'libamdhip64.so.7', '@OUTPUT@'],
  depends: libamdhip64,
  build_by_default: true,
)
install_symlink('libamdhip64.so.6', pointing_to: 'libamdhip64.so.7', install_dir: rocm_libdir)

# For `softmma exec --runtime-only`. It is as deep as rocm_libdir, so the rpath holds from there too.
foreach name : ['libamdhip64.so', 'libamdhip64.so.6', 'libamdhip64.so.7']
  install_symlink(name, pointing_to: '../lib/libamdhip64.so.7', install_dir: rocm_prefix / 'runtime')
endforeach

hip_dep = declare_dependency(include_directories: hip_include, link_with: libamdhip64)
