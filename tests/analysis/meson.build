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

fit_trial_dep = declare_dependency(sources: 'fit_trial.c', dependencies: [fit_dep, shell_dep])

test(
  'fit',
  executable('fit', 'fit.c', dependencies: fit_trial_dep),
  depends: softmma_cli,
  env: shell_environment,
  suite: 'analysis',
  timeout: 300,
)

# It takes minutes, so it is run by name.
executable('fit_rates', 'fit_rates.c', dependencies: fit_trial_dep)
