# PyPI does not have the libraries that read code objects. If the system lacks them too, the wheel
# is built against its distribution's packages, and carries them.
has_libraries = run_command(
  ['sh', '-c', 'pkg-config libelf libdw libzstd zlib && (pkg-config msgpack-c || pkg-config msgpack)'],
  check: false,
).returncode() == 0
if has_libraries or get_option('executor').disabled()
  subdir_done()
endif

folder = meson.current_build_dir()
unpacked = run_command(find_program('unpack-libraries'), folder, check: false)
if unpacked.returncode() != 0
  warning('softmma.triton will not work, for want of elfutils, zstd, zlib or msgpack-c:', unpacked.stderr())
  subdir_done()
endif

carried_libraries = unpacked.stdout().strip().split('\n')
carried_dep = declare_dependency(
  compile_args: '-isystem' + folder / 'files/usr/include',
  link_args: carried_libraries + ['-Wl,-rpath,$ORIGIN', '-Wl,--disable-new-dtags'],
)
