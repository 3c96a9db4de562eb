# One source, compiled for each instruction set. No other file gets these flags.
kernel_sources = files(
  'aligned.c',
  'aligned_fast.c',
  'aligned_general.c',
  'aligned_pack.c',
  'cdna1.c',
  'cdna2.c',
  'fma.c',
  'gather.c',
  'general.c',
  'general_aligned.c',
  'general_exact.c',
  'general_rounding.c',
  'general_tree.c',
  'integer.c',
  'table.c',
)

kernel_flags = ['-frounding-math', '-fno-math-errno', '-fno-strict-aliasing', '-ftree-vectorize']
avx512 = ['-DSMM_ISA=avx512', '-mfma', '-mavx512bw', '-mavx512dq', '-mavx512vl']
instruction_sets = {
  'x86_64': {
    'sse2': ['-DSMM_ISA=sse2', '-mno-sse3'],
    'avx2': ['-DSMM_ISA=avx2', '-mfma', '-mf16c', '-mavx2', '-mno-avx512f'],
    'avx512': avx512 + '-mno-avx512vnni',
    'avx512vnni': avx512 + '-mavx512vnni',
  },
  'aarch64': {'neon': ['-DSMM_ISA=neon']},
}.get(host_machine.cpu_family(), {})

# Unoptimized, they take minutes to compile; and a subproject gets its parent's level, often 0.
is_debugging = get_option('optimization') in ['0', 'g'] and get_option('b_sanitize') == 'none'

foreach isa, flags : instruction_sets
  library_parts += static_library(
    isa,
    isa == 'avx512vnni' ? files('integer_vnni.c', 'table.c') : kernel_sources,
    c_args: flags + kernel_flags,
    gnu_symbol_visibility: 'hidden',
    include_directories: private_include,
    override_options: is_debugging ? ['optimization=2'] : [],
  )
endforeach
