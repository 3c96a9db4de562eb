python = import('python').find_installation(required: get_option('python'))
if not python.found()
  subdir_done()
endif
python_dep = python.dependency(required: get_option('python'))
if not python_dep.found()
  subdir_done()
endif
# Meson finds that dependency even on a system that lacks its headers.
if not cc.has_header('Python.h', dependencies: python_dep, required: get_option('python'))
  subdir_done()
endif

# Any build compiles the binding, so that it is checked with the rest. Only a wheel installs it.
binding_sources = files(
  'binding/analyses.c',
  'binding/arithmetics.c',
  'binding/arrays.c',
  'binding/calls.c',
  'binding/catalogue.c',
  'binding/dlpack.c',
  'binding/gemm.c',
  'binding/graph.c',
  'binding/module.c',
  'binding/sparse.c',
  'binding/text.c',
)
extension = {
  'name_prefix': '',
  'name_suffix': 'abi3.so',
  'c_args': '-DPy_LIMITED_API=0x030b0000',
  'gnu_symbol_visibility': 'hidden',
  'link_args': '-Wl,--exclude-libs,ALL',
  'install': get_option('wheel'),
  'install_tag': 'python-runtime',
}
package_dir = python.get_install_dir(pure: false) / 'softmma'

finds_onednn = declare_dependency(link_args: carried_onednn['files'].length() > 0 ? look_beside : [])

shared_module(
  '_core',
  binding_sources,
  dependencies: [python_dep.as_system(), analysis_dep, softmma_dep, finds_onednn],
  install_dir: package_dir,
  kwargs: extension,
)

# It exports nothing of HIP's, so a process may hold AMD's runtime too.
shared_module(
  '_device',
  files('device/launch.c', 'device/loans.c', 'device/module.c', 'device/views.c'),
  dependencies: [python_dep.as_system(), hip_runtime_dep],
  install_dir: package_dir / 'triton',
  kwargs: extension,
)

if get_option('wheel')
  install_subdir(
    'softmma',
    install_dir: python.get_install_dir(pure: false),
    install_tag: 'python-runtime',
    exclude_directories: [
      '__pycache__',
      'testing/__pycache__',
      'torch/__pycache__',
      'torch/_comparison/__pycache__',
      'torch/_products/__pycache__',
      'torch/graph/__pycache__',
      'triton/__pycache__',
    ],
  )
  foreach library : carried_libraries + carried_onednn['files']
    custom_target(
      output: library.split('/')[-1],
      command: ['cp', library, '@OUTPUT@'],
      install: true,
      install_dir: library in carried_libraries ? package_dir / 'triton' : package_dir,
      install_tag: 'python-runtime',
    )
  endforeach
  install_data(
    'pytest_softmma.py',
    install_dir: python.get_install_dir(pure: false),
    install_tag: 'python-runtime',
  )
endif
