"""What can be told of an operator from its name and its kernels."""

import re
from functools import cache
from typing import Any, NamedTuple

import torch

# Words in the names of the operators that hold products, and of their helpers that hold none.
_PRODUCT_WORD = re.compile(
    r"""(^|_)(
        [a-z0-9]*mm | matmul | (add)?mv | (v|vec|tensor)?dot | addr | inner | einsum | cov
      | corrcoef | (q|bi|tri)?linear | q?conv(\dd)? | convolution | rnn | lstm | gru | attention
      | transformer | [cp]dist | euclidean_dist | affine_grid | matrix_(exp|power) | pinv
      | householder_product | ormqr | geqrf | qr | svd | eig(h|vals)? | lstsq | cholesky | lu | ldl
      | (sp)?solve | inv | (slog)?det
    )(_|$)""",
    re.VERBOSE,
)
_HELPER_WORD = re.compile(
    r"(^|_)((pre|un)?pack|reorder|flatten|quantize|search|params|combination|erf|subclass)(_|$)"
)

# On every device, PyTorch writes these in terms of its own products.
_BUILT_OF_PRODUCTS = {
    *("_trilinear", "_euclidean_dist", "affine_grid_generator", "linalg_matrix_exp"),
    *("conv_tbc", "linear", "_native_multi_head_attention", "_transformer_encoder_layer_fwd"),
}


class Kind(NamedTuple):
    name: str
    base_name: str  # without the mark of a form in place
    full_name: str
    is_aten: bool
    is_composite: bool  # It only calls others. Under `inference_mode`, those arrive still whole.
    calls_others: bool  # It has a kernel, which may call PyTorch's products.
    holds_products: bool
    admits_autocast: bool  # With no rule of its own, it leaves that to the operators that it calls.
    admits_autograd: bool


@cache
def kind_of(operator: Any) -> Kind:
    name, full_name = operator.overloadpacket.__name__, operator.name()
    is_aten = operator.namespace == "aten"

    def has(key: str) -> bool:
        return bool(
            torch._C._dispatch_has_kernel(full_name)
            and torch._C._dispatch_has_kernel_for_dispatch_key(full_name, key)
        )

    keys = "CPU", "SparseCPU", "CompositeExplicitAutograd", "CompositeExplicitAutogradNonFunctional"
    is_composite = has("CompositeImplicitAutograd") and not has("CPU")
    # A collective would take the modes along to its backend's threads.
    may_multiply = name in _BUILT_OF_PRODUCTS if is_aten else "c10d" not in operator.namespace
    return Kind(
        name=name,
        base_name=name.removesuffix("_"),
        full_name=full_name,
        is_aten=is_aten,
        is_composite=is_composite,
        calls_others=may_multiply and any(map(has, keys)),
        holds_products=bool(_PRODUCT_WORD.search(name) and not _HELPER_WORD.search(name)),
        admits_autocast=(is_composite or not is_aten) and not has("AutocastCPU"),
        admits_autograd=not (is_composite or is_aten or has("Autograd") or has("AutogradCPU")),
    )
