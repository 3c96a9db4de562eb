library_sources += files('absent.c')
