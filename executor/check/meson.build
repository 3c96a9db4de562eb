executor_sources += files('arrays.c', 'footprint.c')
