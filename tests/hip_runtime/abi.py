"""Holds our host headers and our library's exports against AMD's.

Usage: abi.py CLANG LIBRARY [AMD_LIBRARY...]
The headers are those that softmma-hipcc finds; ROCM_PATH picks others.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from softmma_hipcc import HipccError
from softmma_hipcc.rocm import find_rocm

OURS = Path(__file__).resolve().parents[2] / "compat/hip/include"
INCLUDES = "".join(
    f"#include <{name}.h>\n"
    for name in ("stddef", "stdio", "hip/hip_runtime_api", "hip/hip_deprecated")
)
SKIPPED = 77

# Where HIP 6 and 7 differ. The library takes either.
DIFFERENT = re.compile(r"hipLaunchAttributeValue|hipDrvGraph\w*MemsetNode")


def run(*command, source=None):
    return subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout


def walk(node):
    yield node
    for child in node.get("inner", []):
        if child:
            yield from walk(child)


def fields(record):
    """With those of its unnamed members, and without bit fields."""
    for member in record.get("inner", []):
        is_field = member["kind"] in ("FieldDecl", "IndirectFieldDecl")
        if is_field and "name" in member and not member.get("isBitfield"):
            yield member["name"]


def kind_of(declared):
    """What a calling convention sees of a type."""
    text = declared.get("desugaredQualType", declared["qualType"])
    if "*" in text:
        return "pointer"
    text = re.sub(r"\b(const|struct|enum|unsigned) ", "", text).removesuffix("R0600")
    return text.replace("long long", "long")


class Headers:
    def __init__(self, clang, folder):
        self.compile = [clang, "-x", "c", "-", "-w", "-D__HIP_PLATFORM_AMD__", f"-I{folder}"]
        dump = run(*self.compile, "-fsyntax-only", "-Xclang", "-ast-dump=json", source=INCLUDES)
        top = json.loads(dump)["inner"]
        self.functions = {
            node["name"]: [
                kind_of(part["type"])
                for part in node.get("inner", [])
                if part["kind"] == "ParmVarDecl"
            ]
            for node in top
            if node["kind"] == "FunctionDecl" and node["name"].startswith("hip")
        }
        self.expressions = set(self.constants(top)) | set(self.layouts(top))

    def constants(self, top):
        for node in (node for declaration in top for node in walk(declaration)):
            if node["kind"] == "EnumConstantDecl":
                yield node["name"]
        macros = run(*self.compile, "-E", "-dM", source=INCLUDES)
        yield from re.findall(r"#define (hip[A-Z]\w+|HIP_LAUNCH\w+) [-(\d]", macros)

    @staticmethod
    def layouts(top):
        records = {node["id"]: node for node in top if node.get("completeDefinition")}
        for typedef in (node for node in top if node["kind"] == "TypedefDecl"):
            name = typedef["name"].removesuffix("R0600")
            record = next((n["decl"]["id"] for n in walk(typedef) if n["kind"] == "RecordType"), 0)
            is_pointer = "*" in typedef["type"]["qualType"]
            if record in records and not is_pointer and re.match("hip|HIP|dim3", name):
                yield f"sizeof({name})"
                for field in fields(records[record]):
                    yield f"offsetof({name}, {field})"
                    yield f"sizeof((({name} *)0)->{field})"

    def values(self, expressions):
        body = "".join(f'printf("%lld\\n", (long long)({each}));\n' for each in expressions)
        with tempfile.TemporaryDirectory() as folder:
            program = f"{folder}/values"
            run(*self.compile, "-o", program, source=f"{INCLUDES}int main(void) {{{body}}}")
            return run(program).split()


def exports(library):
    lines = run("nm", "-D", "--defined-only", library).splitlines()
    return {line.split()[2].replace("@@", "@") for line in lines if line.split()[1] != "A"}


def compare(ours, theirs):
    """Yields each difference. Names that only the other release has are passed over."""
    shared = sorted(e for e in ours.expressions & theirs.expressions if not DIFFERENT.search(e))
    calls = [f for f in ours.functions if f in theirs.functions and not DIFFERENT.search(f)]
    print(f"{len(shared)} constants, sizes and offsets; {len(calls)} functions")
    values = zip(shared, ours.values(shared), theirs.values(shared), strict=True)
    for expression, our, their in values:
        if our != their:
            yield f"{expression} is {our}, and AMD's is {their}"
    for name in calls:
        if ours.functions[name] != theirs.functions[name]:
            yield f"{name} takes {ours.functions[name]}, and AMD's {theirs.functions[name]}"
    if len(shared) < 0.85 * len(ours.expressions) or len(calls) < 0.85 * len(ours.functions):
        yield f"AMD's headers lack {sorted(ours.expressions - theirs.expressions)}"


def main(clang, library, *upstream):
    try:
        root = find_rocm().root
    except HipccError as error:
        print(error)
        return SKIPPED
    ours, theirs = Headers(clang, OURS), Headers(clang, root / "include")
    faults = list(compare(ours, theirs))

    exported = exports(library)
    names = {symbol.partition("@")[0] for symbol in exported}
    faults += [f"{name} is declared, but not exported" for name in ours.functions.keys() - names]
    for path in upstream:
        faults += [f"{symbol} is not exported" for symbol in exports(path) - exported]
    print("\n".join(faults))
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
