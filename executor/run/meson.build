executor_sources += files('fault.c', 'launch.c', 'program.c', 'start.c', 'threads.c', 'turns.c', 'workers.c')
