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
  'binding/text.c',
)
shared_module(
  '_core',
  binding_sources,
  name_prefix: '',
  name_suffix: 'abi3.so',
  c_args: '-DPy_LIMITED_API=0x030b0000',
  dependencies: [python_dep.as_system(), analysis_dep, softmma_dep],
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,--exclude-libs,ALL',
  install: get_option('wheel'),
  install_dir: python.get_install_dir(pure: false) / 'softmma',
  install_tag: 'python-runtime',
)

if get_option('wheel')
  install_subdir(
    'softmma',
    install_dir: python.get_install_dir(pure: false),
    install_tag: 'python-runtime',
    exclude_directories: ['__pycache__', 'torch/__pycache__'],
  )
endif
