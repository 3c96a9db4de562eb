project('consumer', 'c')

executable('shared', 'client.c', dependencies: dependency('softmma'))
executable('static', 'client.c', dependencies: dependency('softmma', static: true))
