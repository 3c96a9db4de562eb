executor_sources += files('blocks.c', 'fault.c', 'launch.c', 'program.c', 'start.c', 'threads.c', 'turns.c', 'workers.c')
