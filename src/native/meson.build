library_sources += files('backend.c', 'blocks.c')

# OpenBLAS is not linked but loaded, at its first use (see openblas.h).
openblas = dependency('openblas', required: get_option('openblas'))
openblas_loader = files('../spare_threads.c', 'openblas.c')
openblas_loader_args = openblas.found() ? ['-DSMM_OPENBLAS="libopenblas.so.0"'] : []
dl = cc.find_library('dl', required: false)
library_sources += files('openblas.c')
library_args += openblas_loader_args
library_dependencies += dl
