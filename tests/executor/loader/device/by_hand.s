// As people write them. It is linked with opencl.cl, so that the object has two notes.
.macro kernel name, kernarg_size
    .text
    .globl \name
    .p2align 8
\name:
    s_endpgm
    .rodata
    .p2align 6
    .amdhsa_kernel \name
        .amdhsa_kernarg_size \kernarg_size
        .amdhsa_next_free_vgpr 4
        .amdhsa_next_free_sgpr 8
        .amdhsa_accum_offset 4
    .end_amdhsa_kernel
.endm

kernel sparse, 0
kernel undescribed, 12
kernel apertures, 0

.macro variable name, size
    .globl \name
    .type \name, @object
    .size \name, \size
\name:
.endm

// The first relocation is `pointer`'s, whose type the tests change.
.data
.p2align 3
variable pointer, 8
    .quad pointee + 4
variable pointee, 8
    .quad 0
.weak absent
variable optional, 8
    .quad absent

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.printf: ['7:0:by hand']
amdhsa.kernels:
  - .name: renamed
    .symbol: sparse.kd
    .kernarg_segment_size: 16 # less than its arguments take
    .kernarg_segment_align: 4
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 8
    .vgpr_count: 4
    .max_flat_workgroup_size: 0
    .args:
      - {.offset: 0, .size: 4, .value_kind: by_value, .value_type: i32}
      - {.offset: 16, .size: 8, .value_kind: global_buffer}
  - .name: apertures
    .symbol: apertures.kd
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 8
    .vgpr_count: 4
    .max_flat_workgroup_size: 64
    .args:
      - {.offset: 0, .size: 4, .value_kind: hidden_private_base}
      - {.offset: 4, .size: 4, .value_kind: hidden_shared_base}
      - {.offset: 8, .size: 8, .value_kind: hidden_printf_buffer}
...
.end_amdgpu_metadata
