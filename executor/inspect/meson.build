# Observers: the debugger and the summary.
executor_sources += files('banks.c', 'summary.c')
subdir('debugger')
