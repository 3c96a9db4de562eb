test(
  'split_k',
  executable('split_k', 'split_k.c', dependencies: harness_dep),
  suite: 'analysis',
)
