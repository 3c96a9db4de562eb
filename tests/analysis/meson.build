test(
  'split_k',
  executable('split_k', 'split_k.c', dependencies: harness_dep),
  suite: 'analysis',
)

foreach name : ['compare', 'explain', 'identify']
  test(
    name,
    executable(name, name + '.c', dependencies: shell_dep),
    depends: softmma_cli,
    env: shell_environment,
    suite: 'analysis',
    timeout: 300,
  )
endforeach
