library_sources += files('check.c', 'dots.c', 'keys.c', 'parse.c', 'print.c')
