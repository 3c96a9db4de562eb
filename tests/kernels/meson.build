problem = static_library('problem', 'problem.c', dependencies: harness_dep)

foreach name : ['blocks', 'classes', 'drawn', 'guards', 'textures'] + (has_openmp ? ['teams'] : [])
  test(
    name,
    executable(name, name + '.c', link_with: problem, dependencies: [harness_dep, openmp, threads]),
    suite: 'kernels',
    timeout: 600,
  )
endforeach
