"""Intercepts operators below autograd, where forward and backward products look alike."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

from .._catalogue import Instruction, architecture, default_instruction, instruction
from .._core import UnsupportedError
from .._formats import find_format
from .._matmul import matmul
from .._options import choice
from . import _attention
from ._report import Report
from ._tensors import FORMATS, to_array, to_tensor

# The rank of each product's factors, and whether a tensor to add comes before them.
_PRODUCTS = {"mm": (2, False), "addmm": (2, True), "bmm": (3, False), "baddbmm": (3, True)}

_ATTENTION: dict[str, tuple[str, Callable[..., Any]]] = {
    "_scaled_dot_product_flash_attention_for_cpu": ("attention", _attention.forward),
    "_scaled_dot_product_flash_attention_for_cpu_backward": (
        "attention_backward",
        _attention.backward,
    ),
}

# Words in the names of the other operators that hold products.
_PRODUCT_WORDS = {
    *("mm", "addmm", "bmm", "addbmm", "baddbmm", "matmul", "mv", "addmv", "dot", "vdot"),
    *("linear", "trilinear", "conv", "convolution", "rnn", "attention", "transformer", "cdist"),
}

# The keywords of `matmul` that say how to multiply; the first ones bear on the instruction.
_CHOOSING_OPTIONS = {"accumulator", "k_order", "tile_m", "tile_k"}
_OPTIONS = _CHOOSING_OPTIONS | {
    *("instruction", "split_k", "slice_k", "reduction", "remainder_first", "fp16_ovfl"),
    *("input_rounding", "backend", "threads", "strict"),
}


@contextmanager
def emulate(arch: str, *, float32_as: str = "f32", **options: Any) -> Iterator[Report]:
    """Computes this thread's matrix products on CPU tensors as `arch` does, and counts them.

    That covers mm, addmm, bmm, baddbmm and attention, and so linear, matmul and einsum, forward
    and in any `backward()` called inside the block. A type for which `arch` has no matrix
    instruction is left to PyTorch, as is every other operator.

    Args:
        float32_as: The format that float32 factors are rounded to: "f32", "xf32", "bf16", ...
        options: For `softmma.matmul`: `threads`, `strict`, `split_k`, `k_order`, ... An
            `instruction` serves the tensors of its own format.
    """
    for key in options:
        choice("option", key, sorted(_OPTIONS))
    mode = _Emulation(architecture(arch).name, float32_as, options)
    with _products_exposed(), mode:
        yield mode.report


@contextmanager
def _products_exposed() -> Iterator[None]:
    """Stops PyTorch from fusing whole transformer layers, and widening 16-bit attention."""
    mha, cuda = torch.backends.mha, torch.backends.cuda
    with ExitStack() as undo:
        undo.callback(mha.set_fastpath_enabled, mha.get_fastpath_enabled())
        mha.set_fastpath_enabled(False)
        keep_16_bits = cuda.allow_fp16_bf16_reduction_math_sdp
        undo.callback(keep_16_bits, cuda.fp16_bf16_reduction_math_sdp_allowed())
        keep_16_bits(True)
        yield


def _is_composite(operator: Any) -> bool:
    """Whether it only calls others. Under `inference_mode`, those arrive here still whole."""
    has_kernel = torch._C._dispatch_has_kernel_for_dispatch_key
    name = operator.name()
    return bool(
        torch._C._dispatch_has_kernel(name)
        and has_kernel(name, "CompositeImplicitAutograd")
        and not has_kernel(name, "CPU")
    )


def _is_plain(tensor: Tensor) -> bool:
    return bool(tensor.is_cpu and tensor.layout == torch.strided and not tensor.is_nested)


def _can_multiply(a: Tensor, b: Tensor, rank: int) -> bool:
    return bool(a.dim() == b.dim() == rank and (*a.shape[:-2], a.shape[-1]) == b.shape[:-1])


def _instruction_for(arch: str, format: str, options: dict[str, Any]) -> Instruction:
    if options.get("instruction"):
        named = instruction(arch, options["instruction"])
        if named.a == find_format(format, arch).name:
            return named
    choosing = {key: options[key] for key in options.keys() & _CHOOSING_OPTIONS}
    return default_instruction(arch, format, **choosing)


class _Emulation(TorchDispatchMode):
    def __init__(self, arch: str, float32_as: str, options: dict[str, Any]) -> None:
        super().__init__()
        self.report = Report(arch)
        self.options = options
        self.formats = {**FORMATS, torch.float32: float32_as}
        self.instructions: dict[torch.dtype, Instruction] = {}
        if float32_as != "f32":
            default_instruction(arch, float32_as)  # What was asked for by name must exist.
        for dtype, format in self.formats.items():
            with suppress(UnsupportedError):
                self.instructions[dtype] = _instruction_for(arch, format, options)
        if not self.instructions:
            raise UnsupportedError(f"{arch} multiplies no type of PyTorch's with {options}")

    def __torch_dispatch__(
        self,
        operator: Any,
        types: Sequence[type],
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        if any(each is not Tensor for each in types):
            return NotImplemented  # A subclass goes first, and its own products come back here.
        if _is_composite(operator):
            with self:
                return operator._op_dk(
                    torch._C.DispatchKey.CompositeImplicitAutograd, *args, **kwargs
                )

        name = operator.overloadpacket.__name__
        if name in _ATTENTION:
            name, attend = _ATTENTION[name]
            if self._accepts(args[:3]):
                self.report.emulated[name] += 1
                return attend(self._multiply, *args, **kwargs)
        elif operator.namespace == "aten" and name.removesuffix("_") in _PRODUCTS:
            result = self._product(name, args, **kwargs)
            if result is not None:
                self.report.emulated[name] += 1
                return result

        holds_products = _PRODUCT_WORDS.intersection(name.split("_"))
        (self.report.not_emulated if holds_products else self.report.other)[name] += 1
        return operator(*args, **kwargs)

    def _accepts(self, tensors: Sequence[Tensor]) -> bool:
        dtype = tensors[0].dtype
        return dtype in self.instructions and all(
            _is_plain(each) and each.dtype == dtype for each in tensors
        )

    def _product(
        self, name: str, args: Sequence[Any], out: Tensor | None = None, **scalars: float
    ) -> Tensor | None:
        """None leaves the call to PyTorch, which also has the last word on bad arguments."""
        rank, adds = _PRODUCTS[name.removesuffix("_")]
        if len(args) != 2 + adds or not self._accepts([*args] if out is None else [*args, out]):
            return None
        a, b = args[-2:]
        if not _can_multiply(a, b, rank):
            return None
        epilogue = {"c": to_array(args[0]), "beta": 1, **scalars} if adds else {}
        result = self._multiply(a, b, output_type=FORMATS[a.dtype], **epilogue)
        if name.endswith("_"):
            return args[0].copy_(result)
        if out is None:
            return result.clone()  # NumPy's memory could not be resized.
        return out.resize_(result.shape).copy_(result)

    def _multiply(self, a: Tensor, b: Tensor, **options: Any) -> Tensor:
        chained = self.instructions[a.dtype]
        self.report.instructions.add(chained)
        options = {**self.options, **options, "type": self.formats[a.dtype]}
        if options.get("instruction"):
            options["instruction"] = chained.name
        return to_tensor(matmul(to_array(a), to_array(b), self.report.arch, **options))
