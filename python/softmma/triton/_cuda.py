"""Lets a program say "cuda" of tensors that are on the CPU.

A storage remembers which of the two it stands for, since programs choose their path by that.
PyTorch's own code, and that of `softmma.torch`, is always told the truth.
"""

import functools
import sys
from collections.abc import Iterator
from typing import Any

import torch
import torch.utils._device
from torch.overrides import TorchFunctionMode

from .._wrapping import Function, wrap
from . import _interface

GPU = torch.device("cuda", 0)

_HIP_VERSION = "7.2.0"  # the release that the runtime follows
_BEFORE_PYTORCHS = 5  # a priority among the ways to load a storage
_is_pretending = False

# These stand between a call and the modes of `softmma.torch`, to keep `torch.compile` out.
_SHIELDS = ("softmma.torch._uncompiled", "torch._compile", "torch._dynamo.eval_frame")


def is_pretending() -> bool:
    return _is_pretending


def pretend() -> None:
    global _is_pretending
    if _is_pretending:
        return
    _is_pretending = True
    torch.version.hip, torch.version.cuda = _HIP_VERSION, None
    _replace_functions()
    _replace_accelerator()
    _replace_generator()
    _redirect_autocast()
    _answer_for_autocast()
    torch.serialization.register_package(_BEFORE_PYTORCHS, lambda storage: None, _restored)
    _follow_into_backward()
    _follow_into_operators()
    _OnCpu().__enter__()


def _caller_is_pytorch() -> bool:
    """Of the function that asks, past any other modes that have handed the call on."""
    frame = sys._getframe(2)
    while frame.f_code.co_name == "__torch_function__" and frame.f_back:
        frame = frame.f_back
        while frame.f_globals.get("__name__") in _SHIELDS and frame.f_back:
            frame = frame.f_back
    return f"{frame.f_globals.get('__name__')}.".startswith(("torch.", "softmma.torch."))


def _names_gpu(device: object) -> bool:
    if isinstance(device, str):
        is_gpu = device.partition(":")[0] == "cuda"
    else:
        is_gpu = type(device) is int or (isinstance(device, torch.device) and device.type == "cuda")
    if is_gpu:
        _interface.check_index(device)
    return is_gpu


# ---- Tensors ----


def _tensors(things: Any) -> Iterator[torch.Tensor]:
    for thing in things:
        if isinstance(thing, list | tuple):
            yield from _tensors(thing)
        elif isinstance(thing, torch.Tensor):
            yield thing


def _storage(tensor: torch.Tensor) -> Any:
    """None for a tensor that is elsewhere, or has none to show."""
    with torch._C.DisableTorchFunction():
        try:
            return tensor.untyped_storage() if tensor.is_cpu else None
        except RuntimeError:
            return None


def _is_on_gpu(tensor: torch.Tensor) -> bool:
    """What was made out of sight is a gradient, unless it borrows its memory, as from NumPy."""
    storage = _storage(tensor)
    return storage is not None and getattr(storage, "softmma_on_gpu", storage.resizable())


def _place(results: Any, on_gpu: bool, inputs: list[torch.Tensor]) -> None:
    """Marks the storages that are new."""
    old = [_storage(tensor) for tensor in inputs]
    for storage in map(_storage, _tensors([results])):
        is_new = not hasattr(storage, "softmma_on_gpu") and all(storage is not s for s in old)
        if storage is not None and is_new:
            storage.softmma_on_gpu = on_gpu


def place_like(results: Any, inputs: list[torch.Tensor]) -> None:
    """For a function that `softmma.torch` has computed, by way of NumPy and so of the CPU."""
    if _is_pretending and any(map(_is_on_gpu, inputs)):
        for storage in map(_storage, _tensors([results])):
            if storage is not None:
                storage.softmma_on_gpu = True


def _restored(storage: Any, location: str) -> Any:
    """For torch.load. None leaves the storage to PyTorch."""
    storage.softmma_on_gpu = _names_gpu(location)
    return storage if storage.softmma_on_gpu else None


_ANSWERS = {
    torch.Tensor.device.__get__: GPU,
    torch.Tensor.is_cuda.__get__: True,
    torch.Tensor.is_cpu.__get__: False,
    torch.Tensor.get_device: 0,
}

# These copy only if they must, so they have to be told when the device changes.
_MOVES = (torch.Tensor.to, torch.as_tensor, torch.asarray)

# The CPU sums their weights' gradients in 16 bits, which is too coarse for a reference.
_NORMS = (torch.layer_norm, torch.nn.functional.layer_norm)
_HALVES = (torch.float16, torch.bfloat16)


def _in_f32(function: Any, args: Any, kwargs: dict[str, Any]) -> torch.Tensor:
    def widened(value: Any) -> Any:
        return value.float() if isinstance(value, torch.Tensor) else value

    dtype = next(_tensors([*args, *kwargs.values()])).dtype
    return function(*map(widened, args), **{k: widened(v) for k, v in kwargs.items()}).to(dtype)


def _as_plain_call(function: Any, args: Any, kwargs: dict[str, Any]) -> tuple[Any, Any]:
    """Leaves the device that a call asks for, if any, in `kwargs`."""
    tensor = torch.Tensor
    if function is tensor.cuda:
        device = args[1] if args[1:] else kwargs.get("device")
        kwargs["device"] = GPU if device is None else device
        return tensor.to, args[:1]
    if function is tensor.cpu:
        kwargs["device"] = "cpu"
        return tensor.to, args
    if function is tensor.pin_memory:
        return tensor.clone, args[:1]
    if function is tensor.type_as and args[1:]:
        function = tensor.to
    if function is tensor.to and args[1:]:
        if isinstance(args[1], tensor) and args[1].is_cpu:
            args = args[0], GPU if _is_on_gpu(args[1]) else "cpu", args[1].dtype, *args[2:]
        if isinstance(args[1], str | int | torch.device):
            kwargs.update(zip(("device", "dtype", "non_blocking", "copy"), args[1:], strict=False))
            return function, args[:1]
    default = torch.utils._device.CURRENT_DEVICE  # its mode is below ours, which is too late
    takes_default = default and function in torch.utils._device._device_constructors()
    if takes_default and kwargs.get("device") is None:
        kwargs["device"] = default
    return function, args


class _OnCpu(TorchFunctionMode):
    def __torch_function__(
        self, function: Any, types: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        __tracebackhide__ = True
        if function in _ANSWERS and not _caller_is_pytorch() and _is_on_gpu(args[0]):
            return _ANSWERS[function]
        if function is torch.Tensor.record_stream:
            return None
        if function in (torch.device, torch._C._nn._parse_to):
            return function(*args, **kwargs or {})

        kwargs = dict(kwargs or {})
        function, args = _as_plain_call(function, args, kwargs)
        inputs = list(_tensors([*args, *kwargs.values()]))
        on_gpu = was_on_gpu = any(map(_is_on_gpu, inputs))
        if kwargs.get("device") is not None and (on_gpu := _names_gpu(kwargs["device"])):
            kwargs["device"] = "cpu"
        if kwargs.get("pin_memory"):
            kwargs["pin_memory"] = False

        is_widened = on_gpu and function in _NORMS and inputs[0].dtype in _HALVES
        results = _in_f32(function, args, kwargs) if is_widened else function(*args, **kwargs)
        if function in _MOVES and on_gpu != was_on_gpu and results.is_cpu:
            is_shared = not inputs or _storage(results) is _storage(inputs[0])
            results = _copy(results) if is_shared else results
        _place(results, on_gpu, inputs)
        return results


def _copy(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.to(tensor.device, copy=True)


def _follow_into_backward() -> None:
    """A mode is off while it handles a call, and `backward` is one."""

    def run_in_mode(run: Function, /, *args: Any, **kwargs: Any) -> Any:
        with _OnCpu():
            return run(*args, **kwargs)

    wrap(torch.autograd, "_engine_run_backward", run_in_mode)


def _follow_into_operators() -> None:
    """So is a call of a torch.library.custom_op, which may have a kernel for each device."""
    register = torch.library.CustomOpDef.register_kernel

    def register_on_cpu(operator: Any, devices: Any, kernel: Any = None) -> Any:
        if kernel is None:
            return functools.partial(register_on_cpu, operator, devices)
        names = [devices] if isinstance(devices, str | None) else devices
        kernels = vars(operator).setdefault("softmma_kernels", {})
        kernels.update(dict.fromkeys(names, kernel))

        @functools.wraps(kernel)
        def run(*args: Any, **kwargs: Any) -> Any:
            on_gpu = any(map(_is_on_gpu, _tensors([*args, *kwargs.values()])))
            with _OnCpu():
                chosen = kernels.get("cuda" if on_gpu else "cpu", kernels.get(None, kernel))
                return chosen(*args, **kwargs)

        for name in names:
            is_ours = name in (None, "cpu", "cuda")
            register(operator, "cpu" if name == "cuda" else name, run if is_ours else kernel)
        return kernel

    torch.library.CustomOpDef.register_kernel = register_on_cpu


# ---- What takes no tensor ----


def _for_programs(ours: Function, theirs: Function) -> Function:
    @functools.wraps(theirs)
    def call(*args: Any, **kwargs: Any) -> Any:
        return (theirs if _caller_is_pytorch() else ours)(*args, **kwargs)

    return call


def _replace_functions() -> None:
    for name in _interface.__all__:
        ours, theirs = getattr(_interface, name), getattr(torch.cuda, name)
        setattr(torch.cuda, name, ours if isinstance(theirs, type) else _for_programs(ours, theirs))


def _replace_accelerator() -> None:
    """PyTorch has had these names for any kind of GPU since 2.6."""
    answers: dict[str, Function] = {
        "current_accelerator": lambda check_available=False: torch.device("cuda"),
        "current_device_index": _interface.current_device,
        "current_stream": _interface.current_stream,
        "device_count": _interface.device_count,
        "is_available": _interface.is_available,
        "set_device_index": _interface.set_device,
        "synchronize": _interface.synchronize,
    }
    accelerator = getattr(torch, "accelerator", None)
    for name, ours in answers.items():
        if theirs := getattr(accelerator, name, None):
            setattr(accelerator, name, _for_programs(ours, theirs))


def _replace_generator() -> None:
    real = torch.Generator

    class AnyGenerator(type(real)):  # type: ignore[misc]
        def __call__(cls, device: object = "cpu") -> Any:
            return real("cpu" if _names_gpu(device) else device)

        def __instancecheck__(cls, instance: object) -> bool:
            return isinstance(instance, real)

    torch.Generator = AnyGenerator("Generator", (real,), {})


def _redirect_autocast() -> None:
    def start_on_cpu(
        start: Function,
        self: object,
        device_type: str,
        dtype: object = None,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        if device_type == "cuda":
            device_type, dtype = "cpu", dtype or torch.get_autocast_dtype("cuda")
        start(self, device_type, dtype, *args, **kwargs)

    wrap(torch.autocast, "__init__", start_on_cpu)


def _answer_for_autocast() -> None:
    """A kernel's wrapper asks, or has torch.amp.custom_fwd ask, which type its inputs should be."""
    is_enabled, get_dtype = torch.is_autocast_enabled, torch.get_autocast_dtype

    def is_enabled_on_cpu(device_type: str = "cuda") -> Any:
        return is_enabled("cpu" if device_type == "cuda" else device_type)

    def get_dtype_on_cpu(device_type: str = "cuda") -> Any:
        return get_dtype("cpu" if device_type == "cuda" and is_enabled("cpu") else device_type)

    def decorate_on_cpu(decorate: Function, /, *args: Any, device_type: str, **kwargs: Any) -> Any:
        device_type = "cpu" if device_type == "cuda" else device_type
        return decorate(*args, device_type=device_type, **kwargs)

    torch.is_autocast_enabled = _for_programs(is_enabled_on_cpu, is_enabled)
    torch.get_autocast_dtype = _for_programs(get_dtype_on_cpu, get_dtype)
    torch.get_autocast_gpu_dtype = _for_programs(get_dtype_on_cpu, torch.get_autocast_gpu_dtype)
    wrap(torch.amp, "custom_fwd", decorate_on_cpu)
    wrap(torch.amp, "custom_bwd", decorate_on_cpu)
