"""Turns HIP's own syntax into calls of <hip/softmma/rewritten.hpp>."""

from __future__ import annotations

import json
import re

from .assembly import rewrite_assembly
from .divergence import mark_divergence
from .source import ATTRIBUTES, Function, Source, pieces

SUPPORT = "::softmma::hip::"
BUILTIN = re.compile(r"__builtin_amdgcn_\w+")
RAW_STRING = re.compile(r'\w*R"([^(]*)')
BEFORE_A_STATEMENT = ("else", "do", "return")


def is_name(word: str) -> bool:
    return word.isidentifier() and word not in BEFORE_A_STATEMENT


def callee_start(source: Source, last: int) -> int:
    """Where the expression that ends at `last` begins: ns::kernel<T>, (kernel), table[i], ..."""
    words = source.words
    if words[last] == ">":
        return callee_start(source, source.template_opener(last) - 1)
    if words[last] in (")", "]"):
        opener = source.partner(last)
        continues = is_name(words[opener - 1]) or words[opener - 1] in ("]", ">")
        return callee_start(source, opener - 1) if continues else opener
    if not is_name(words[last]):
        raise source.error(last, "expected a kernel before <<<")
    joint = last - 2 if words[last - 1] == "template" else last - 1
    if words[joint] == "::" and not is_name(words[joint - 1]) and words[joint - 1] != ">":
        return joint
    return callee_start(source, joint - 1) if words[joint] in ("::", ".", "->") else last


def rewrite_launch(source: Source, chevrons: int) -> None:
    ends = (
        at
        for at in source.outside_brackets(chevrons)
        if source.words[at : at + 4] == [">", ">", ">", "("] or source.words[at] == ";"
    )
    end = next(ends, chevrons)
    if source.words[end] != ">":
        raise source.error(chevrons, "expected >>>(arguments) to end this launch")

    kernel = source.take(callee_start(source, chevrons - 1), chevrons - 1)
    name = kernel[1:-1] if kernel[:1] + kernel[-1:] == "()" else kernel
    call = f"{kernel}(softmma_arguments...)"
    source.output[chevrons] = (
        f" {SUPPORT}launcher({json.dumps(name)}, "
        f"[&](auto softmma_inspect) -> decltype(softmma_inspect({kernel})) {{ return {{}}; }}, "
        f"[&](auto &...softmma_arguments) -> decltype({call}) {{ {call}; }}, "
        f"{SUPPORT}Configuration("
    )
    source.output[end : end + 3] = [")", ")", ""]


def uncast_kernel(source: Source, call: int) -> None:
    """Keeps the type of hipLaunchKernel's kernel, which says what its arguments are."""
    first = call + 2
    if source.words[call + 1] != "(":
        return
    if source.words[first] == "reinterpret_cast":
        source.take(first, source.next_of(first, ">"))
    elif source.words[first] == "(" and "void" in source.words[first + 1 : first + 3]:
        source.take(first, source.partner(first))


def declared_names(source: Source, start: int, end: int) -> list[int]:
    """The position of each variable's name in a declaration such as `T<A, B> x[4], *y;`."""
    names: list[int] = []
    latest = None
    template_depth = 0
    for at in source.outside_brackets(start):
        word = source.words[at]
        template_depth += (word == "<") - (word == ">")
        if at == end or (word == "," and not template_depth):
            if latest is None:
                raise source.error(at, "give this __shared__ variable a plain name, by a typedef")
            names.append(latest)
        elif word.isidentifier() and word not in ATTRIBUTES:
            latest = at
        elif word == "{" or (word == "(" and source.words[at + 1] == "*"):
            latest = None
        if at == end:
            break
    return names


def rewrite_shared(source: Source, qualifier: int) -> None:
    """Makes the declaration a structure's, to learn the types, and each name a reference."""
    start, end = source.declaration_start(qualifier), source.next_of(qualifier, ";")
    dynamic = "extern" in source.words[start:end]
    for at in range(start, end):
        if source.words[at] in ("extern", "static", "__shared__"):
            source.output[at] = ""

    holder = f"softmma_shared_{qualifier}"
    source.prepend(start, f"struct {holder} {{ ")
    source.append(end, " };")
    for at in declared_names(source, start, end):
        name = source.words[at]
        kind = f"decltype({holder}::{name})"
        reference = f" [[maybe_unused]] static thread_local auto &{name} = {SUPPORT}"
        if not dynamic:
            source.append(end, f"{reference}static_shared<{kind}, {holder}>();")
            source.append(end, f" [[maybe_unused]] const int {holder}_{name}")
            source.append(end, f" = softmma_hip_use_shared(&{name});")
        elif source.words[at + 1 : at + 3] == ["[", "]"]:
            source.append(at + 1, "1")
            source.append(end, f"{reference}dynamic_shared<{kind}>();")
        else:
            raise source.error(at, "extern __shared__ must declare an array without a size")


def rewrite_launch_bounds(source: Source, qualifier: int) -> None:
    kernel = source.function_at(qualifier)
    bounds = source.take(qualifier + 1, source.partner(qualifier + 1))
    if kernel:
        source.append(kernel.opening, f" if (!{SUPPORT}within_bounds{bounds}) return;")


def export_kernel(source: Source, kernel: Function) -> None:
    source.append(
        kernel.closing,
        ' extern "C" __attribute__((visibility("default")))'
        f" const softmma_hip_export softmma_hip_kernel_{kernel.name}"
        f' = {SUPPORT}Export<{kernel.name}>::named("{kernel.name}");',
    )


def declare_absent_builtins(text: str) -> str:
    """clang knows every target's builtins, and refuses one only if a call to it is compiled."""
    ours: set[str] = set()
    used: set[str] = set()
    for _, file, body in pieces(text):
        (ours if "/hip/softmma/" in file else used).update(BUILTIN.findall(body))
    declarations = "".join(
        f"template <class... Arguments> softmma_hip_absent {name}(Arguments...)"
        ' __attribute__((error("this target, or softmma-hipcc, has no such builtin")));'
        for name in sorted(used - ours)
    )
    absent = "struct softmma_hip_absent { template <class T> operator T() const; };"
    return text.replace("\n", f"\n{absent}{declarations}\n", 1)


def flatten_raw_strings(source: Source) -> None:
    """clang's preprocessor lays out what follows a raw string as if that took one line."""
    for at, word in enumerate(source.words):
        if "\n" in word and (raw := RAW_STRING.match(word)):
            source.output[at] = word.replace("\n", f'){raw[1]}" "\\n" R"{raw[1]}(')


def rewrite(text: str, *, module: bool, from_clang: bool) -> str:
    """With `module`, hipModuleGetFunction will find each kernel that has a name to itself."""
    source = Source(declare_absent_builtins(text))
    if from_clang:
        flatten_raw_strings(source)
    device_code = source.functions("__global__", "__device__")
    rewrite_assembly(source, device_code)
    mark_divergence(source, device_code)
    for at in source.positions("<<<"):
        if source.words[at - 1] != "operator":
            rewrite_launch(source, at)
    for at in source.positions("hipLaunchKernel", "hipLaunchCooperativeKernel"):
        uncast_kernel(source, at)
    for at in source.positions("__launch_bounds__"):
        rewrite_launch_bounds(source, at)
    for at in source.positions("__global__", "__device__", "__cross_lane__", "__launch_bounds__"):
        source.output[at] = ""
    for at in source.positions("__noinline__"):  # a keyword in HIP, but also an attribute's name
        if source.words[at + 1] not in (")", ",", "]"):
            source.output[at] = "__attribute__((noinline))"
    for at in source.positions("__shared__"):
        rewrite_shared(source, at)

    kernels = source.functions("__global__")
    names = [kernel.name for kernel in kernels]
    for kernel in kernels:
        source.prepend(kernel.closing, "softmma_hip_reach_end(); ")
        is_template = "template" in source.words[kernel.start : kernel.opening]
        if module and not is_template and names.count(kernel.name) == 1:
            export_kernel(source, kernel)
    return str(source)
