library_sources += files('operand.c', 'xsmm.c')

# Only libxsmm's code generator is linked (see jit.c), by the interface of its 1.x releases.
libxsmm_option = get_option('libxsmm').require(
  host_machine.cpu_family() == 'x86_64',
  error_message: 'libxsmm 1.x generates code for x86-64 only',
)
libxsmm = cc.find_library('xsmmgen', has_headers: 'libxsmm_generator.h', required: libxsmm_option)
has_libxsmm = libxsmm_option.require(
  libxsmm.found() and cc.has_header_symbol('libxsmm_generator.h', 'libxsmm_gemm_descriptor_dinit'),
  error_message: 'libxsmm must be a 1.x release',
).allowed()
if has_libxsmm
  library_sources += files('jit.c', 'jit_proof.c')
  library_args += '-DSMM_HAS_LIBXSMM'
  library_dependencies += libxsmm
endif
