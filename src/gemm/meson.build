library_sources += files('calls.c', 'check.c', 'plan.c', 'run.c', 'split_k.c')
