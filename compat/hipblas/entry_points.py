"""Writes hipBLAS's function header and entry points from rocBLAS's table of routines.

Usage: entry_points.py header|source routines.txt, with rocBLAS's generate.py on the module path
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from generate import FORMS, NOTICE, Form, Routine, declarations, read_routines

# hipBLAS's names for rocBLAS's types. The two have the same layouts and values.
TYPES = {
    "rocblas_handle": "hipblasHandle_t",
    "rocblas_int": "int",
    "rocblas_stride": "hipblasStride",
    "rocblas_half": "hipblasHalf",
    "rocblas_float_complex": "hipblasComplex",
    "rocblas_double_complex": "hipblasDoubleComplex",
    "rocblas_side": "hipblasSideMode_t",
    "rocblas_fill": "hipblasFillMode_t",
    "rocblas_diagonal": "hipblasDiagType_t",
    "rocblas_operation": "hipblasOperation_t",
    "rocblas_datatype": "hipblasDatatype_t",
}
# A routine that has any of these has a second form, _v2, which takes HIP's own types.
V2_TYPES = {
    "rocblas_float_complex": "hipComplex",
    "rocblas_double_complex": "hipDoubleComplex",
    "rocblas_datatype": "hipDataType",
}
# The first and the last value of each enumeration that hipBLAS checks before rocBLAS does.
RANGES = {
    "hipblasSideMode_t": ("HIPBLAS_SIDE_LEFT", "HIPBLAS_SIDE_BOTH"),
    "hipblasFillMode_t": ("HIPBLAS_FILL_MODE_UPPER", "HIPBLAS_FILL_MODE_FULL"),
    "hipblasDiagType_t": ("HIPBLAS_DIAG_NON_UNIT", "HIPBLAS_DIAG_UNIT"),
    "hipblasOperation_t": ("HIPBLAS_OP_N", "HIPBLAS_OP_C"),
    "hipblasGemmAlgo_t": ("HIPBLAS_GEMM_DEFAULT", "HIPBLAS_GEMM_DEFAULT"),
}
# hipBLAS's GemmEx works in place, so C's parameters stand for rocBLAS's D too.
IN_PLACE = {"D": "C", "d_type": "c_type", "ldd": "ldc", "stride_d": "stride_c"}


@dataclass(frozen=True)
class Function:
    routine: Routine
    form: Form
    is_v2: bool
    has_flags: bool

    def name(self, with_version: bool = True) -> str:
        stem, ex, _ = self.routine.name.partition("_ex")
        words = f"{stem}{self.form.batching}{ex}{'_with_flags' * self.has_flags}".split("_")
        version = "_v2" * (self.is_v2 and with_version)
        return f"hipblas{''.join(map(str.capitalize, words))}{version}{self.form.width}"

    def translate(self, rocblas: str) -> tuple[str | None, str]:
        """For a parameter of rocBLAS's: hipBLAS's, if it has one, and the argument to pass on."""
        name = re.findall(r"\w+", rocblas)[-1]
        if self.routine.prefix == "x" and (special := self.translate_for_ex(rocblas, name)):
            return special
        types = TYPES | V2_TYPES if self.is_v2 else TYPES
        declaration = re.sub(r"rocblas_\w+", lambda match: types[match[0]], rocblas)
        return declaration, f"({'void *' if '*' in rocblas else rocblas.split()[0]}){name}"

    def translate_for_ex(self, rocblas: str, name: str) -> tuple[str | None, str] | None:
        if name in IN_PLACE:
            return None, self.translate(rocblas.removesuffix(name) + IN_PLACE[name])[1]
        if name in ("A", "B", "C"):
            element = "void" if name == "C" else "const void"
            return f"{element} *{name}{'[]' * (self.form.batching == '_batched')}", name
        if name == "algo":
            return "hipblasGemmAlgo_t algo", "rocblas_gemm_algo_standard"
        if name == "flags" and self.has_flags:
            return "hipblasGemmFlags_t flags", "flags"
        if name in ("flags", "solution_index"):
            return None, "0"
        if name == "compute_type" and self.is_v2:
            return f"hipblasComputeType_t {name}", f"smm_hipblas_compute_type({name}, c_type)"
        if name.endswith("_type") and self.is_v2:
            return f"hipDataType {name}", f"smm_hipblas_datatype({name})"
        return None

    def translated(self) -> tuple[list[str], list[str]]:
        """Its parameters, and the arguments of its call of rocBLAS."""
        pairs = [self.translate(text) for text in declarations(self.routine, self.form)]
        return [ours for ours, _ in pairs if ours], [argument for _, argument in pairs]


def functions(routines: list[Routine]) -> Iterator[Function]:
    for routine, form in product(routines, FORMS):
        has_v2 = any(name in text for text in declarations(routine, form) for name in V2_TYPES)
        versions = (False, True) if has_v2 else (False,)
        flags = (False, True) if routine.has("flags") else (False,)
        for is_v2, has_flags in product(versions, flags):
            yield Function(routine, form, is_v2, has_flags)


def header(every: list[Function]) -> Iterator[str]:
    yield f"{NOTICE}\n#ifndef HIPBLAS_FUNCTIONS_H\n#define HIPBLAS_FUNCTIONS_H\n"
    yield "#include <hipblas/hipblas-types.h>\n"
    for f in every:
        yield f"HIPBLAS_EXPORT hipblasStatus_t {f.name()}({', '.join(f.translated()[0])});"
    yield "\n#ifdef HIPBLAS_V2"
    yield from (f"#define {f.name(with_version=False)} {f.name()}" for f in every if f.is_v2)
    yield "#endif\n\n#endif"


def source(every: list[Function]) -> Iterator[str]:
    yield f'{NOTICE}\n#include "translate.h"'
    for f in every:
        parameters, arguments = f.translated()
        yield f"\nhipblasStatus_t {f.name()}({', '.join(parameters)}) {{"
        for c_type, _, name in (parameter.partition(" ") for parameter in parameters):
            if c_type in RANGES:
                first, last = RANGES[c_type]
                yield f"    if ({name} < {first} || {name} > {last})"
                yield "        return HIPBLAS_STATUS_INVALID_ENUM;"
        call = f"{f.routine.function(f.form)}({', '.join(arguments)})"
        yield f"    return smm_hipblas_status({call});\n}}"


if __name__ == "__main__":
    writer = {"header": header, "source": source}[sys.argv[1]]
    print("\n".join(writer(list(functions(list(read_routines(Path(sys.argv[2]))))))))
