# The decoder alone, which needs none of the executor's libraries.
decoder_needs = declare_dependency(include_directories: private_include, dependencies: threads)
decoder_dep = declare_dependency(
  dependencies: decoder_needs,
  link_with: static_library('decoder', ['promises.c', isa_sources], dependencies: decoder_needs),
)

foreach name : ['damage', 'fields']
  program = executable(name, name + '.c', dependencies: [harness_dep, decoder_dep])
  test('decoder_' + name, program, suite: 'executor', timeout: 120)
endforeach

test(
  'decoder_against_llvm',
  find_program('against_llvm.py'),
  args: executable('listing', 'listing.c', dependencies: decoder_dep),
  env: {'PYTHONPATH': meson.project_source_root() / 'scripts'},
  suite: 'executor',
  timeout: 300,
)

# tests/executor/decoder/fuzz builds its own. This one gives clang-tidy the flags.
static_library('fuzz_decoder', 'fuzz_decoder.c', dependencies: decoder_dep, build_by_default: false)
