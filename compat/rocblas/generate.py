"""Writes rocBLAS's function header and entry points from routines.txt, which explains its rows.

Usage: generate.py header|source routines.txt
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

NOTICE = "/* Generated from softmma's table of BLAS routines. */"

# By prefix: the C type, the datatype, and the prefix of the real type.
TYPES = {
    "h": ("rocblas_half", "f16_r", "h"),
    "s": ("float", "f32_r", "s"),
    "d": ("double", "f64_r", "d"),
    "c": ("rocblas_float_complex", "f32_c", "s"),
    "z": ("rocblas_double_complex", "f64_c", "d"),
    "x": ("void", "invalid", "x"),
}

# The C type and the kind of each parameter that is not a size, a scalar or an array.
PLAIN = {
    "side": ("rocblas_side", "SIDE"),
    "uplo": ("rocblas_fill", "FILL"),
    "diag": ("rocblas_diagonal", "DIAGONAL"),
    "trans_a": ("rocblas_operation", "OPERATION"),
    "trans_b": ("rocblas_operation", "OPERATION"),
    "compute_type": ("rocblas_datatype", None),
    "algo": ("rocblas_gemm_algo", None),
    "solution_index": ("int32_t", None),
    "flags": ("uint32_t", None),
}
SIZES = ("m", "n", "k", "kl", "ku")
SCALARS = ("alpha", "beta", "cosine", "sine")
VECTORS = ("x", "y")
BATCH_COUNT = "..."


@dataclass(frozen=True)
class Form:
    batching: str
    width: str

    @property
    def integer(self) -> str:
        return "int64_t" if self.width else "rocblas_int"


FORMS = [Form(b, w) for w in ("", "_64") for b in ("", "_batched", "_strided_batched")]


@dataclass(frozen=True)
class Parameter:
    name: str
    written: bool
    rows: str | None
    variant: str | None

    @staticmethod
    def parse(text: str) -> "Parameter":
        match = re.fullmatch(r"(\*?)([\w.]+)(?:\[(.+)\])?(?::(\w+))?", text)
        if not match:
            sys.exit(f"cannot read the parameter {text}")
        return Parameter(match[2], bool(match[1]), match[3], match[4])

    @property
    def kind(self) -> str | None:
        """Its smm_kind, or None if only the runner looks at it."""
        if self.name in PLAIN:
            return f"OPERATION_{self.variant.upper()}" if self.variant else PLAIN[self.name][1]
        if self.name in (BATCH_COUNT, "result"):
            return None
        if self.name in SIZES:
            return "SIZE"
        if self.name in SCALARS:
            return "SCALAR"
        if self.name in VECTORS:
            return "VECTOR"
        return "MATRIX" if self.rows else "PACKED"


@dataclass(frozen=True)
class Routine:
    name: str
    prefix: str
    level: int
    runner: str
    parameters: list[Parameter]

    def has(self, name: str) -> bool:
        return any(p.name == name for p in self.parameters)

    def type_of(self, p: Parameter) -> tuple[str, str, str]:
        return TYPES[TYPES[self.prefix][2] if p.variant == "real" else self.prefix]

    def function(self, form: Form) -> str:
        stem, ex, _ = self.name.partition("_ex")
        return f"rocblas_{stem}{form.batching}{ex}{form.width}"


def read_routines(path: Path) -> Iterator[Routine]:
    level = 0
    for line in path.read_text().splitlines():
        words = line.partition("#")[0].split()
        if len(words) == 2:
            level = int(words[1])
        elif words:
            name, prefixes, runner, *texts = words
            if BATCH_COUNT not in texts:
                texts.append(BATCH_COUNT)
            parameters = [Parameter.parse(text) for text in texts]
            for prefix in prefixes.split(","):
                arrays = next((letter for letter in prefix if letter in "cz"), prefix)
                yield Routine(name.replace("?", prefix), arrays, level, runner, parameters)


def least_ld(routine: Routine, p: Parameter, rows: str) -> str:
    first, _, second = rows.partition("|")
    if not second:
        return f"(int64_t){first}"
    if routine.has("side"):
        return f"side == rocblas_side_left ? {first} : {second}"
    operation = "trans_b" if p.name == "B" and routine.has("trans_b") else "trans_a"
    return f"{operation} == rocblas_operation_none ? {first} : {second}"


def expand_array(routine: Routine, p: Parameter, form: Form) -> tuple[list[str], str]:
    field = p.name.lower()
    element, datatype, _ = routine.type_of(p)
    pointer = f"{'' if p.written else 'const '}{element} *"
    is_list = form.batching == "_batched" and element != "void"
    declarations = [f"{pointer}const {p.name}[]" if is_list else pointer + p.name]
    values = [p.name, f"rocblas_datatype_{datatype}"]
    if element == "void":
        declarations.append(f"rocblas_datatype {field}_type")
        values[1] = f"{field}_type"
    if p.kind != "PACKED":
        step = ("ld" if p.rows else "inc") + field
        declarations.append(f"{form.integer} {step}")
        values.append(f".ld = {step}")
    if p.rows:
        values.append(f".least_ld = {least_ld(routine, p, p.rows)}")
    if form.batching == "_strided_batched":
        declarations.append(f"rocblas_stride stride_{field}")
        values.append(f".stride = stride_{field}")
    return declarations, f".{field} = {{{', '.join(values)}}}"


def expand(routine: Routine, p: Parameter, form: Form) -> tuple[list[str], str]:
    """The C parameters that `p` stands for, and the initializer of its field in smm_call."""
    element, datatype, _ = routine.type_of(p)
    if p.name == BATCH_COUNT and form.batching:
        return [f"{form.integer} batch_count"], ".batch_count = batch_count"
    if p.name == BATCH_COUNT:
        return [], ".batch_count = 1"
    if p.name == "result":
        is_index = p.variant == "index"
        fields = f"result, sizeof *result, {int(is_index)}"
        return [f"{form.integer if is_index else element} *result"], f".result = {{{fields}}}"
    if p.name in PLAIN or p.name in SIZES:
        c_type = PLAIN[p.name][0] if p.name in PLAIN else form.integer
        return [f"{c_type} {p.name}"], f".{p.name} = {p.name}"
    if p.name in SCALARS:
        scalar_type = "compute_type" if element == "void" else f"rocblas_datatype_{datatype}"
        return [f"const {element} *{p.name}"], f".{p.name} = {{{p.name}, {scalar_type}}}"
    return expand_array(routine, p, form)


def declarations(routine: Routine, form: Form) -> list[str]:
    expanded = [text for p in routine.parameters for text in expand(routine, p, form)[0]]
    return ["rocblas_handle handle", *expanded]


def header(routines: list[Routine]) -> Iterator[str]:
    yield f"{NOTICE}\n#ifndef ROCBLAS_FUNCTIONS_H\n#define ROCBLAS_FUNCTIONS_H\n"
    yield "#include <rocblas/internal/rocblas-types.h>"
    for routine in routines:
        yield ""
        for form in FORMS:
            name, parameters = routine.function(form), declarations(routine, form)
            yield f"ROCBLAS_EXPORT rocblas_status {name}({', '.join(parameters)});"
            if name in ("rocblas_gemm_ex", "rocblas_gemm_strided_batched_ex"):
                names = ", ".join(re.split(r"\W", text)[-1] for text in parameters)
                yield "/* Old programs add two workspace arguments, which are dropped. */"
                yield f"#define {name}(...) {name}_call(__VA_ARGS__, 0)"
                yield f"#define {name}_call({names}, ...) ({name})({names})"
    yield "\n#endif"


def source(routines: list[Routine]) -> Iterator[str]:
    yield f'{NOTICE}\n#include "call.h"\n\n#include <rocblas/rocblas.h>'
    for routine in routines:
        yield f"\nstatic smm_routine {routine.name}_routine = {{"
        yield f'    "{routine.name}_", {routine.level}, smm_run_{routine.runner}, {{'
        for p in routine.parameters:
            if p.kind:
                offset = f"offsetof(smm_call, {p.name.lower()})"
                yield f"        {{SMM_{p.kind}, {offset}, {int(p.written)}}},"
        yield "}};"
        for form in FORMS:
            fields = ", ".join(expand(routine, p, form)[1] for p in routine.parameters)
            lists = int(form.batching == "_batched")
            parameters = ", ".join(declarations(routine, form))
            yield f"rocblas_status({routine.function(form)})({parameters}) {{"
            yield f"    smm_call call = {{&{routine.name}_routine, handle, {lists}, {fields},"
            yield "        .name = __func__, .caller = __builtin_return_address(0)};"
            yield "    return smm_rocblas_call(&call);\n}"


if __name__ == "__main__":
    writer = {"header": header, "source": source}[sys.argv[1]]
    print("\n".join(writer(list(read_routines(Path(sys.argv[2]))))))
