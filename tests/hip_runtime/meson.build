test(
  'host_api',
  executable('host_api', 'host_api.c', dependencies: [harness_dep, hip_dep]),
  suite: 'hip_runtime',
)
