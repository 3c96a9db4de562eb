test(
  'absent_loader',
  executable(
    'absent',
    ['absent.c', loader_common, files('../../../executor/error.c')],
    dependencies: harness_dep,
    link_with: absent_loader,
  ),
  suite: 'executor',
)

loader_cc = find_program('clang-22', 'clang', version: '>=22', required: false)
loader_ld = find_program('ld.lld-22', 'ld.lld', version: '>=22', required: false)
loader_readelf = find_program('llvm-readelf-22', 'llvm-readelf', required: false)
bundler = find_program('clang-offload-bundler-22', 'clang-offload-bundler', required: false)
foreach tool : [loader_cc, loader_ld, loader_readelf, bundler]
  if not (has_executor and tool.found())
    subdir_done()
  endif
endforeach

plain = ['--no-gpu-bundle-output', '-gline-tables-only']
several = [
  '--offload-arch=gfx90a:xnack+',
  '--offload-arch=gfx90a:xnack-',
  '--offload-arch=gfx9-4-generic',
  '--offload-arch=gfx942',
  '--offload-arch=gfx11-generic',
  '--offload-arch=gfx1101',
  '--offload-arch=gfx12-generic',
]
objects = []
foreach name, args : {
  'v4': [plain, '--offload-arch=gfx942', '-mcode-object-version=4', '-gdwarf-4'],
  'v5': [plain, '--offload-arch=gfx942', '-mcode-object-version=5', '-g', '-gz'],
  'v6': [plain, '--offload-arch=gfx942', '-mcode-object-version=6'],
  'wave64': ['--no-gpu-bundle-output', '--offload-arch=gfx1201', '-mwavefrontsize64'],
  'bundle': several,
  'compressed': ['--offload-arch=gfx90a', '--offload-arch=gfx942', '--offload-compress'],
}
  objects += custom_target(
    input: 'device/kernels.hip',
    output: name + '.co',
    command: [
      [loader_cc, '-x', 'hip', '-nogpuinc', '-nogpulib', '--cuda-device-only', '-O2', args],
      ['-fgpu-allow-device-init', '-DDEVICE_INIT', '-c', '@INPUT@', '-o', '@OUTPUT@'],
    ],
    depend_files: 'device/include/hip/library.h',
  )
endforeach
objects += custom_target(
  input: objects[2],
  output: 'v6.txt',
  command: [loader_readelf, '--dyn-syms', '--notes', '@INPUT@'],
  capture: true,
)

parts = []
foreach source, args : {'by_hand.s': [], 'opencl.cl': ['-cl-std=CL2.0', '-O2', '-nogpulib']}
  parts += custom_target(
    input: 'device' / source,
    output: '@BASENAME@.o',
    command: [
      [loader_cc, '--target=amdgcn-amd-amdhsa', '-mcpu=gfx942', args],
      ['-c', '@INPUT@', '-o', '@OUTPUT@'],
    ],
  )
endforeach
objects += custom_target(
  input: parts,
  output: 'linked.co',
  command: [loader_ld, '-shared', '--image-base=0x200000', '@INPUT@', '-o', '@OUTPUT@'],
)

# The loader alone, so that the fuzzer instruments nothing else.
loader_dep = declare_dependency(
  dependencies: [loader_needs, threads],
  link_with: static_library(
    'loader',
    ['exercise.c', loader_common, loader_readers, files('../../../executor/error.c')],
    dependencies: [loader_needs, softmma_dep.partial_dependency(includes: true)],
  ),
)
files_library = static_library(
  'files',
  'files.c',
  c_args: ['-D_DEFAULT_SOURCE', '-DOBJECTS="@0@"'.format(meson.current_build_dir())],
  dependencies: harness_dep,
)

foreach name : ['arguments', 'bundles', 'damage', 'lines', 'objects']
  test(
    'loader_' + name,
    executable(name, name + '.c', dependencies: [harness_dep, loader_dep], link_with: files_library),
    depends: objects,
    # A damaged header may ask for more memory than there is.
    env: {'ASAN_OPTIONS': 'allocator_may_return_null=1:max_allocation_size_mb=256'},
    suite: 'executor',
    timeout: 120,
  )
endforeach

# Only clang can link it, and only tests/executor/loader/fuzz asks for it.
fuzz_loader = executable(
  'fuzz_loader',
  'fuzz_loader.c',
  dependencies: [loader_dep, softmma_dep.partial_dependency(includes: true)],
  link_args: '-fsanitize=fuzzer',
  build_by_default: false,
)
alias_target('fuzz-loader', fuzz_loader, objects)
