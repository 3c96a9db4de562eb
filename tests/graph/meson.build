test('graph', executable('graph', 'graph.c', dependencies: harness_dep), suite: 'graph')
test(
  'graph memory',
  executable('memory', 'memory.c', dependencies: [harness_dep, failing_allocator_dep]),
  suite: 'graph',
)
