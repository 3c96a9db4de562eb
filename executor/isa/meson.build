isa_sources = files(
  'catalogue.c',
  'decode.c',
  'opcodes.c',
  'print.c',
  'print_memory.c',
  'print_scalar.c',
  'print_vector.c',
  'read_memory.c',
  'read_packed.c',
  'read_scalar.c',
  'read_vector.c',
  'reader.c',
)
executor_sources += isa_sources
