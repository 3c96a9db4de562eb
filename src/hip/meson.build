# The kernels are plain C, which clang compiles for every GPU with no ROCm or CUDA installed.
hip_option = get_option('hip')
device_cc = find_program('clang-22', 'clang', version: '>=22', required: hip_option)
device_ld = find_program('ld.lld-22', 'ld.lld', version: '>=22', required: hip_option)
has_hip = device_cc.found() and device_ld.found()
if has_hip
  # A vendor's clang may know its own GPUs only.
  known = run_command(device_cc, '--print-targets', check: true).stdout()
  has_hip = known.contains('amdgcn') and known.contains('nvptx64')
  hip_option.require(has_hip, error_message: 'clang lacks the amdgcn or the nvptx64 target')
endif
has_hip = has_hip and add_languages('c', native: true, required: hip_option)
if not has_hip
  library_sources += files('absent.c')
  subdir_done()
endif

# What clang compiles for, the code object version, and the architectures that get the result.
# Every ROCm from 5.0 loads version 4. A generic target takes version 6, and ROCm 6.4.
gfx11_others = ['gfx1101', 'gfx1102', 'gfx1103', 'gfx1150', 'gfx1151', 'gfx1152', 'gfx1153']
device_targets = [
  ['gfx908', 4, ['gfx908']],
  ['gfx90a', 4, ['gfx90a']],
  ['gfx942', 4, ['gfx942']],
  ['gfx950', 5, ['gfx950']],
  ['gfx1100', 4, ['gfx1100']],
  ['gfx11-generic', 6, gfx11_others],
  ['gfx1201', 5, ['gfx1201']],
  ['gfx12-generic', 6, ['gfx1200']],
  ['sm_75', 0, ['sm_75']],
  ['sm_80', 0, ['sm_80', 'sm_86']],
  # The driver compiles PTX for any later card too, unless its target ends in 'a', as wgmma's must.
  ['sm_89', 0, ['sm_89', 'sm_120']],
  ['sm_90a', 0, ['sm_90']],
  ['sm_90', 0, ['sm_100']],
]

device_headers = files('device/gpu.h', 'device/kernels.h', 'device/launch.h', 'device/narrow.h')
device_headers += files('device/wgmma.h')
device_args = ['-xc', '-std=gnu11', '-O2', '-Wall', '-ffreestanding', '-nogpulib']
device_args += '-ffp-contract=off'
nvidia_args = ['--target=nvptx64-nvidia-cuda', '-fno-verbose-asm', '-S']
amd_args = [
  '--target=amdgcn-amd-amdhsa',
  '-flax-vector-conversions=all',
  # Otherwise v_dot2_f32_f16 becomes v_dot2acc_f32_f16.
  ['-Xclang', '-target-feature', '-Xclang', '-dot5-insts'],
  # A switch over modifiers then stays a plain branch: a sixth of the size and of the time.
  ['-mllvm', '-structurizecfg-skip-uniform-regions'],
  ['-mllvm', '-amdgpu-codegenprepare-break-large-phis=false'],
  '-c',
]

# Meson uses ccache for the host's compiler by itself, but not for a custom command.
ccache = find_program('ccache', required: false)
device_compile = (ccache.found() ? [ccache] : []) + [device_cc, device_args]
device_compile += ['-I', meson.current_source_dir() / 'device', '@INPUT@', '-o', '@OUTPUT@']
device_link = [device_ld, '-shared', '--no-undefined', '@INPUT@', '-o', '@OUTPUT@']

generate = executable(
  'generate',
  ['generate.c', emulator_sources],
  c_args: '-Wno-missing-field-initializers',
  include_directories: private_include,
  override_options: ['optimization=0', 'b_sanitize=none', 'b_coverage=false'],
  native: true,
)
embed = executable('embed', 'embed.c', native: true)

embedded = []
foreach row : device_targets
  target = row[0]
  nvidia = target.startswith('sm_')
  if nvidia
    parts = target in ['sm_75', 'sm_80'] ? ['w32'] : ['w32', 'ptx87']
  else
    parts = target.startswith('gfx9') ? ['w64'] : ['w32', 'w64']
  endif
  foreach part : parts
    name = f'@target@-@part@'
    source = custom_target(output: name + '.c', command: [generate, row[2][0], part], capture: true)
    if nvidia
      args = [nvidia_args, '-march=' + target]
      args += '--cuda-feature=+' + (part == 'ptx87' ? part : 'ptx85')
    else
      args = [amd_args, '-mcpu=' + target, '-mcode-object-version=@0@'.format(row[1])]
      args += part == 'w64' ? '-mwavefrontsize64' : []
    endif
    module = custom_target(
      input: source,
      output: name + (nvidia ? '.ptx' : '.o'),
      command: device_compile + args,
      depend_files: device_headers,
    )
    if not nvidia
      module = custom_target(input: module, output: name + '.co', command: device_link)
    endif
    embedded += [module, part.to_upper(), ','.join(row[2])]
  endforeach
endforeach

library_sources += files('backend.c', 'card.c', 'cuda.c', 'gemm.c', 'runtime.c')
library_sources += custom_target(
  output: 'modules.c',
  command: [embed, 'smm_modules', embedded],
  capture: true,
)
dl = cc.find_library('dl', required: false)
library_dependencies += dl

# So that linters find flags for it in this build too.
static_library('absent', 'absent.c', include_directories: private_include, build_by_default: false)
