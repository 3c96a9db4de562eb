executor_sources += files(
  'cubics.c',
  'dpp.c',
  'exchanges.c',
  'indexing.c',
  'matrix.c',
  'memory/atomics.c',
  'memory/counters.c',
  'memory/scalar.c',
  'memory/transposes.c',
  'operands.c',
  'scalar/arithmetic.c',
  'scalar/flow.c',
  'scalar/system.c',
  'tables.c',
)

# One source, compiled for each of the host's instruction sets.
lanewise_sources = files(
  'memory/addresses.c',
  'memory/bounds.c',
  'memory/buffers.c',
  'memory/transfers.c',
  'vector/bytes.c',
  'vector/comparisons.c',
  'vector/conversions.c',
  'vector/dots.c',
  'vector/doubles.c',
  'vector/floats.c',
  'vector/integers.c',
  'vector/lanewise.c',
  'vector/logic.c',
  'vector/results.c',
  'vector/small_floats.c',
  'vector/sources.c',
  'vector/tables.c',
  'vector/transcendentals.c',
)
lanewise_sets = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mf16c']
  lanewise_sets += {'avx2': avx2, 'avx512': avx2 + ['-mavx512bw', '-mavx512dq', '-mavx512vl']}
endif

foreach isa, flags : lanewise_sets
  executor_parts += static_library(
    'lanewise_' + isa,
    lanewise_sources,
    c_args: ['-DSMX_ISA=' + isa] + flags + executor_flags,
    dependencies: softmma_dep,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endforeach
