project(
  'softmma',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: [
    'c_std=c11',
    'cpp_std=c++17',
    'optimization=2',
    'debug=false',
    'warning_level=2',
  ],
)

cc = meson.get_compiler('c')

# A fused a * b + c has other bits, so every FMA is written out.
add_project_arguments(
  '-ffp-contract=off',
  '-D_POSIX_C_SOURCE=200809L',
  '-Wno-missing-field-initializers',
  language: ['c', 'cpp'],
)

math = cc.find_library('m')
threads = dependency('threads')

# Older Mesons' dependency('openmp') rejects clang's, whose version they do not know.
has_openmp = get_option('openmp').require(
  cc.has_function('omp_get_max_threads', prefix: '#include <omp.h>', args: '-fopenmp'),
  error_message: 'the compiler lacks OpenMP',
).allowed()
openmp = declare_dependency(compile_args: '-Wno-unknown-pragmas')
if has_openmp
  openmp = declare_dependency(compile_args: '-fopenmp', link_args: '-fopenmp')
endif

carried_libraries = []
carried_tensor_needs = []
carried_onednn = {'compile_args': [], 'link_args': [], 'files': []}
if get_option('wheel')
  subdir('packaging/wheel')
endif

subdir('include')
subdir('emulator')
subdir('src')
if meson.is_subproject()
  subdir_done()
endif

# An installation's parts find each other by relative paths, so that it can be moved.
relative = {}
foreach from : ['bindir', 'libdir']
  foreach to : ['libdir', 'includedir']
    relative += {f'@from@ to @to@': run_command(
      ['realpath', '--canonicalize-missing', '--no-symlinks'],
      ['--relative-to', get_option('prefix') / get_option(from), get_option('prefix') / get_option(to)],
      check: true,
    ).stdout().strip()}
  endforeach
endforeach

subdir('analysis')
subdir('executor')
subdir('compat')
subdir('cli')
subdir('python')
if get_option('wheel')
  subdir_done()
endif
subdir('packaging')
subdir('examples')
subdir('bench')

check = dependency('check', required: get_option('tests'))
if check.found()
  subdir('tests')
endif
