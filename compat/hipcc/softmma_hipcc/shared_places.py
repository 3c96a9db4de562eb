"""Tells a debugger where the shared variables are, in a GPU's unoptimized IR.

LLVM gives them no location, since each kernel may have them elsewhere. So a function that names one
gets a local of the same name, which is found through a pointer on its stack.
executor/load/variables.c is the other half.
"""

from __future__ import annotations

import re

from .shared_arrays import FUNCTION, STRING_OR_NAME, VARIABLE

BEHIND_POINTER_TO_LDS = (
    "!DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef, DW_OP_deref, "
    "DW_OP_constu, 3, DW_OP_swap, DW_OP_xderef)"
)

# A dynamic array has only its type in the IR, which does not say whether an integer is signed.
ELEMENTS = {
    "double": ("double", 64, "float"),
    "float": ("float", 32, "float"),
    "half": ("_Float16", 16, "float"),
    "bfloat": ("__bf16", 16, "float"),
    "i64": ("long", 64, "signed"),
    "i32": ("int", 32, "signed"),
    "i16": ("short", 16, "signed"),
    "i8": ("char", 8, "signed_char"),
}


class Metadata:
    def __init__(self, ir: str) -> None:
        self.nodes = dict(re.findall(r"^(!\d+) = (.*)", ir, re.M))
        self.first_free = max((int(name[1:]) for name in self.nodes), default=0) + 1
        self.added: list[str] = []

    def add(self, node: str) -> str:
        name = f"!{self.first_free + len(self.added)}"
        self.added.append(f"{name} = {node}\n")
        return name

    def field(self, node: str, name: str) -> str:
        found = re.search(rf'[( ]{name}: ("[^"]*"|[^,)]+)', self.nodes.get(node, ""))
        return found[1] if found else ""

    def element_type(self, element: str) -> str:
        if element in ELEMENTS:
            name, bits, encoding = ELEMENTS[element]
            return f'!DIBasicType(name: "{name}", size: {bits}, encoding: DW_ATE_{encoding})'
        named = f'name: "{element.partition(".")[2]}"'
        records = [k for k, v in self.nodes.items() if "!DICompositeType(" in v and named in v]
        return records[0] if len(records) == 1 else ""


def attachment(line: str) -> str:
    found = re.search(r"!dbg (!\d+)", line)
    return found[1] if found else ""


def description(variable: re.Match[str], metadata: Metadata) -> str:
    """The fields of a local that stands for it, or nothing if its type is not known."""
    if described := metadata.field(attachment(variable[0]), "var"):
        is_local = "!DISubprogram(" in metadata.nodes.get(metadata.field(described, "scope"), "")
        fields = ["name", "type", *(["file", "line"] if is_local else [])]
        return ", ".join(f"{name}: {metadata.field(described, name)}" for name in fields)
    dynamic = re.fullmatch(r"\[0 x (.*)\]", variable["type"])
    if not dynamic or not (element := metadata.element_type(dynamic[1])):
        return ""
    array = f"tag: DW_TAG_array_type, baseType: {element}, elements: !{{!DISubrange(count: -1)}}"
    symbol = variable["name"][1:].strip('"')
    return f'name: "{symbol}", type: !DICompositeType({array})'


def placed_function(function: re.Match[str], variables: dict[str, str], metadata: Metadata) -> str:
    scope = attachment(function["head"])
    named = dict.fromkeys(STRING_OR_NAME.findall(function["body"]) if scope else [])
    lines = []
    for number, name in enumerate(name for name in named if variables.get(name)):
        pointer = f"ptr addrspace(5) %softmma.shared.{number}"
        local = metadata.add(f"!DILocalVariable(scope: {scope}, {variables[name]})")
        place = metadata.add(f"!DILocation(line: 0, scope: {scope})")
        lines += [
            f"  %softmma.shared.{number} = alloca ptr addrspace(3), align 4, addrspace(5)\n",
            f"    #dbg_declare({pointer}, {local}, {BEHIND_POINTER_TO_LDS}, {place})\n",
            f"  store ptr addrspace(3) {name}, {pointer}, align 4\n",
        ]
    return function["head"] + "".join(lines) + function["body"]


def with_places(ir: str) -> str:
    metadata = Metadata(ir)
    variables = {v["name"]: description(v, metadata) for v in VARIABLE.finditer(ir)}
    if not variables:
        return ir
    ir = FUNCTION.sub(lambda function: placed_function(function, variables, metadata), ir)
    return ir + "".join(metadata.added)
