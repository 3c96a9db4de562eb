"""libFuzzer on softmma-hipcc's rewriter, through atheris. scripts/fuzz-rewriter runs this."""

import sys

import atheris

with atheris.instrument_imports(include=["softmma_hipcc"]):
    from rewriter import outcome

# Bytes from 128 up stand for these, so that one mutation can add a whole construct.
WORDS = """
    <<< >>> >>>( :: -> [[ ]] () {} [] meet() v[0]=1; k<<<1,1>>>() hipLaunchKernel
    __global__ __device__ __shared__ __cross_lane__ __noinline__ __launch_bounds__ __attribute__
    __builtin_amdgcn_x extern static volatile template operator constexpr mutable void asm
    reinterpret_cast if else for while do switch case return
"""
PHRASES = [
    *WORDS.split(),
    "__global__ void k() {",
    "__device__ void f() { volatile int *v;",
    "__cross_lane__ void meet() {}",
    'R"(\n)"',
    '"s_barrier"',
    '\n# 7 "other.hip"\n',
]
TEXTS = [*map(chr, range(128)), *(f" {phrase} " for phrase in PHRASES)]


def fuzz(data: bytes) -> None:
    outcome("".join(TEXTS[byte] if byte < len(TEXTS) else chr(byte) for byte in data))


atheris.Setup(sys.argv, fuzz)
atheris.Fuzz()
