loader_common = files('arguments.c', 'object.c', 'placement.c', 'target.c', 'title.c')
loader_readers = files('bundle.c', 'elf.c', 'image.c', 'kernels.c', 'lines.c', 'symbols.c')
loader_readers += files('scopes.c', 'types.c', 'variables.c')
executor_sources += loader_common

# msgpack-c took that name with its version 6.
loader_needs = []
missing = []
if carried_libraries.length() > 0
  loader_needs += carried_dep
else
  foreach names : [['libelf'], ['libdw'], ['libzstd'], ['zlib'], ['msgpack-c', 'msgpack']]
    library = dependency(names, method: 'pkg-config', required: get_option('executor'))
    loader_needs += library
    missing += library.found() ? [] : names[0]
  endforeach
endif
has_executor = missing.length() == 0

why_absent = 'it was built without ' + ', '.join(missing)
if has_executor or get_option('executor').disabled()
  why_absent = 'it was built with -Dexecutor=disabled'
endif

# Defined in every build, so that tests and linters reach it.
absent_loader = static_library(
  'absent',
  'absent.c',
  c_args: f'-DSMX_WHY_ABSENT="@why_absent@"',
  dependencies: softmma_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

if has_executor
  executor_sources += loader_readers
  executor_needs += loader_needs
else
  executor_parts += absent_loader
endif
