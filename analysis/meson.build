# explain, compare and identify, for the command line and for Python.
analysis_sources = files(
  'arithmetic_choice.c',
  'arithmetic_set.c',
  'built_in.c',
  'candidates.c',
  'case.c',
  'compare.c',
  'compare_html.c',
  'compare_inputs.c',
  'compare_print.c',
  'controls.c',
  'diagnose.c',
  'diagnosis_print.c',
  'disguise.c',
  'exact.c',
  'exact_product.c',
  'explain.c',
  'explain_print.c',
  'identify.c',
  'identify_print.c',
  'inputs.c',
  'json.c',
  'mistakes.c',
  'modifiers.c',
  'outliers.c',
  'patterns.c',
  'range.c',
  'readings.c',
  'recipe.c',
  'residual.c',
  'sample.c',
  'scales.c',
  'search.c',
  'session.c',
  'terms.c',
  'text.c',
  'trial.c',
  'values.c',
  'window.c',
)

analysis_dependencies = [math, openmp, softmma_dep, threads]
analysis_dep = declare_dependency(
  include_directories: include_directories('..'),
  link_with: static_library('analysis', analysis_sources, dependencies: analysis_dependencies),
  dependencies: analysis_dependencies,
)

subdir('fit')
subdir('validation')
