test('graph', executable('graph', 'graph.c', dependencies: harness_dep), suite: 'graph')
