# PyPI does not have the libraries that read code objects and tensors, nor a oneDNN to build against.
# If the system lacks them too, the wheel is built against its distribution's packages, and carries them.
folder = meson.current_build_dir()
unpack = find_program('unpack-libraries')
carried_include = ['-isystem' + folder / 'files/usr/include']
look_beside = ['-Wl,-rpath,$ORIGIN', '-Wl,--disable-new-dtags']

has_libraries = run_command(
  ['sh', '-c', 'pkg-config libelf libdw libzstd zlib && (pkg-config msgpack-c || pkg-config msgpack)'],
  check: false,
).returncode() == 0
if not has_libraries and get_option('executor').allowed()
  unpacked = run_command(
    unpack,
    folder,
    'libelf-dev libdw-dev libzstd-dev zlib1g-dev libmsgpack-dev',
    ['libdw', 'libelf', 'libzstd', 'libz', 'libmsgpack*c'],
    check: false,
  )
  if unpacked.returncode() == 0
    carried_libraries = unpacked.stdout().strip().split('\n')
    carried_dep = declare_dependency(
      compile_args: carried_include,
      link_args: carried_libraries + look_beside,
    )
  else
    warning('softmma.triton will not work, for want of elfutils, zstd, zlib or msgpack-c:', unpacked.stderr())
  endif
endif

# The command could not even start without its libraries, so it carries them although the system has
# them. It is installed in the prefix's bin, which has no fixed path to the package. So they go under
# the prefix too, which is what a wheel calls its data.
if get_option('tensor_files').allowed()
  copied = run_command(find_program('carry-readers'), folder, check: false)
  if copied.returncode() == 0
    readers = copied.stdout().strip().split('\n')
    system_include = run_command(['sh', '-c', 'pkg-config --cflags libzip json-c'], check: false)
    carried_tensor_needs += declare_dependency(
      compile_args: carried_include + system_include.stdout().split(),
      link_args: readers + ['-Wl,-rpath,$ORIGIN/../libexec/softmma', '-Wl,--disable-new-dtags'],
    )
    install_data(readers, install_dir: get_option('datadir') / 'libexec/softmma', install_tag: 'runtime')
  else
    warning('the command will not read .npz or .safetensors, for want of libzip or json-c:', copied.stderr())
  endif
endif

wants_onednn = get_option('onednn').allowed() and host_machine.cpu_family() == 'x86_64'
if wants_onednn and not cc.has_header('dnnl.h')
  unpacked = run_command(unpack, folder, 'libdnnl-dev', 'libdnnl', check: false)
  if unpacked.returncode() == 0
    carried_onednn = {
      'compile_args': carried_include,
      'link_args': ['-L' + folder / 'files/usr/lib/x86_64-linux-gnu'],
      'files': unpacked.stdout().strip().split('\n'),
    }
  else
    warning('native will be slower on AVX-512 and AMX, for want of oneDNN:', unpacked.stderr())
  endif
endif
