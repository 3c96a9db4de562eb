# As a project written for ROCm has it.
HIPCC ?= hipcc
HIPFLAGS = -I$(ROCM_PATH)/include --offload-arch=$(ARCH) -std=c++14 -O3 -fgpu-rdc -munsafe-fp-atomics -mllvm -amdgpu-early-inline-all=true -MMD

program: libscale.a main.o | module.co
	$(HIPCC) --hip-link -fgpu-rdc $^ -o $@

libscale.a: scale.o
	$(AR) rcs $@ $^

module.co: module.hip
	$(HIPCC) --genco --offload-arch $(ARCH) $< -o $@

%.o: %.hip
	$(HIPCC) $(HIPFLAGS) -c $< -o $@

-include *.d
