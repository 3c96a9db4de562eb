library_sources += files('backend.c', 'native.c')
