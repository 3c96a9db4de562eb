executor_sources += files('footprint.c')
