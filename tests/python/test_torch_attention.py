"""Every form of attention, against PyTorch's in float64."""

import pytest
import torch
import torch.nn.functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.checkpoint import checkpoint

from softmma import UnsupportedError
from softmma.torch import NotEmulatedWarning, emulate

pytestmark = pytest.mark.filterwarnings("error::softmma.torch.NotEmulatedWarning")

ARCH = "gfx942"
L, S, E = 24, 40, 32
PLAIN = (2, 4, L, E), (2, 4, S, E), (2, 4, S, E)
BLIND = torch.ones(L, S, dtype=torch.bool).tril(-1)  # Row 0 sees nothing.

# The shapes of the query, the key, the value and any trained mask, and the options.
FORMS = {
    "plain": (PLAIN, {}),
    "causal": (PLAIN, {"is_causal": True, "scale": 0.2}),
    "dropout": (PLAIN, {"dropout_p": 0.3}),
    "causal dropout": (PLAIN, {"dropout_p": 0.1, "is_causal": True}),
    "boolean mask": (PLAIN, {"attn_mask": BLIND}),
    "boolean mask and dropout": (PLAIN, {"attn_mask": BLIND, "dropout_p": 0.5}),
    "trained mask": ((*PLAIN, (4, L, S)), {}),
    "trained row of a mask": ((*PLAIN, (2, 1, 1, S)), {}),
    "value width": ((*PLAIN[:2], (2, 4, S, 8)), {}),
    "groups": (((2, 4, L, E), (2, 2, S, E), (2, 2, S, E)), {"enable_gqa": True}),
    "unequal groups": (((2, 4, L, E), (2, 2, S, E), (2, 1, S, 8)), {"enable_gqa": True}),
    "rank 2": (((L, E), (S, E), (S, E)), {}),
    "rank 3": (((3, L, E), (3, S, E), (3, S, E)), {"is_causal": True}),
    "rank 5": (((2, 2, 3, L, E), (2, 2, 3, S, E), (2, 2, 3, S, E)), {}),
    "broadcast": (((2, 1, L, E), (4, S, E), (S, E)), {}),
}
each_form = pytest.mark.parametrize(("shapes", "options"), FORMS.values(), ids=FORMS)


def draw(shapes, dtype, size=1):
    torch.manual_seed(0)
    return [(torch.randn(s) * (size if i < 2 else 1)).to(dtype) for i, s in enumerate(shapes)]


def attend(*inputs, **options):
    torch.manual_seed(1)
    return F.scaled_dot_product_attention(*inputs, **options)


def with_gradients(function, inputs, **options):
    inputs = [each.detach().requires_grad_() for each in inputs]
    output = function(*inputs, **options)
    upstream = torch.arange(output.numel()).sin().bfloat16().reshape(output.shape)
    return output, *torch.autograd.grad(output, inputs, upstream.to(output.dtype))


def error(result, exact):
    return ((result.double() - exact).norm() / exact.norm()).item()


@each_form
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("size", [1, 6])
def test_errs_by_little_more_than_one_rounding(shapes, options, dtype, size):
    """With a size of 6, rounded scores would give over ten times this error."""
    inputs = draw(shapes, dtype, size)
    with emulate(ARCH) as report:
        results = with_gradients(attend, inputs, **options)
    assert report.emulated == {"attention": 1, "attention_backward": 1}
    exact = with_gradients(attend, [each.double() for each in inputs], **options)
    theirs = with_gradients(attend, inputs, **options)
    assert results[0].stride() == theirs[0].stride()
    for result, right in zip(results, exact, strict=True):
        assert result.dtype == dtype
        assert error(result, right) < 2 * error(right.to(dtype), right)


@each_form
def test_float64_is_pytorchs(shapes, options):
    inputs = draw(shapes, torch.float64)
    with emulate(ARCH):
        results = with_gradients(attend, inputs, **options)
    torch.testing.assert_close(results, with_gradients(attend, inputs, **options))


@each_form
def test_scores_may_be_beyond_float16(shapes, options):
    with emulate("h100"):
        results = with_gradients(attend, draw(shapes, torch.float16, 150), **options)
    assert all(each.isfinite().all() for each in results)


@each_form
def test_autocast_and_inference_mode_change_no_bit(shapes, options):
    inputs = draw(shapes, torch.float32)
    with emulate(ARCH):
        expected = attend(*(each.bfloat16() for each in inputs), **options)
        with torch.autocast("cpu", torch.bfloat16):
            assert torch.equal(with_gradients(attend, inputs, **options)[0], expected)
            with torch.inference_mode():
                assert torch.equal(attend(*inputs, **options), expected)


def test_the_kernel_that_pytorch_would_choose_changes_no_bit():
    inputs = draw(PLAIN, torch.float16)
    with emulate("gfx1100"):
        fused = with_gradients(attend, inputs)
        with sdpa_kernel(SDPBackend.MATH):
            unfused = with_gradients(attend, inputs)
    assert all(map(torch.equal, fused, unfused))


def test_a_row_masked_by_the_least_number_has_right_gradients():
    inputs, mask = draw(PLAIN, torch.float32), torch.zeros(L, S)
    mask[0] = torch.finfo(torch.float32).min
    with emulate(ARCH):
        results = with_gradients(attend, inputs, attn_mask=mask)
    with sdpa_kernel(SDPBackend.MATH):
        torch.testing.assert_close(results, with_gradients(attend, inputs, attn_mask=mask))


@pytest.mark.parametrize("reentrant", [True, False])
def test_a_checkpoint_is_recomputed_in_the_same_way(reentrant):
    def run(call):
        inputs = [each.requires_grad_() for each in draw(PLAIN, torch.float16)]
        with emulate("h100") as report:
            call(lambda *x: attend(*x, dropout_p=0.2), *inputs).sum().backward()
        return [each.grad for each in inputs], report.emulated["attention"]

    plain, _ = run(lambda f, *x: f(*x))
    recomputed, count = run(lambda f, *x: checkpoint(f, *x, use_reentrant=reentrant))
    assert count == 2
    assert all(map(torch.equal, plain, recomputed))


def test_second_derivatives():
    inputs = [
        x.requires_grad_() for x in draw([(2, 3, 4), (5, 4), (2, 5, 2), (3, 5)], torch.float64)
    ]
    with emulate(ARCH, strict=True):
        assert torch.autograd.gradgradcheck(
            lambda *x: attend(*x, dropout_p=0.2), inputs, fast_mode=True
        )


def test_under_a_transform_scores_are_still_wide():
    q, k, v = draw(FORMS["value width"][0], torch.float16, 150)
    with pytest.warns(NotEmulatedWarning, match="^attention "), emulate("h100"):
        assert torch.vmap(attend)(q, k, v).isfinite().all()


def scripted(*inputs):
    source = "def f(q, k, v):\n  return torch.ops.aten.scaled_dot_product_attention(q, k, v)\n"
    return torch.jit.CompilationUnit(source).f(*inputs)


@pytest.mark.filterwarnings("ignore:.*torch.jit")
@pytest.mark.parametrize("function", [torch.vmap(attend), scripted], ids=["vmap", "torchscript"])
@pytest.mark.parametrize("float32_as", [None, "f16"])
def test_attention_that_pytorch_takes_apart_is_left_to_it(function, float32_as):
    inputs = draw(FORMS["value width"][0], torch.float16)
    with pytest.warns(NotEmulatedWarning) as said, emulate(ARCH, float32_as=float32_as) as report:
        results = with_gradients(function, inputs)
        torch.ones(2, 2) @ torch.ones(2, 2)
    names = [str(each.message).split()[0] for each in said if each.category is NotEmulatedWarning]
    assert names == ["attention", "attention_backward"]
    assert report.emulated == {"mm": 1}
    assert all(map(torch.equal, results, with_gradients(function, inputs)))
    refused = RuntimeError if function is scripted else UnsupportedError
    with pytest.raises(refused, match="strict refuses attention"), emulate(ARCH, strict=True):
        function(*inputs)
    with emulate(ARCH, strict=True) as report:
        with pytest.raises(refused):
            function(*inputs)
        torch.ones(2, 2) @ torch.ones(2, 2)
    assert report.emulated == {"mm": 1}


def test_float32_products_of_widened_tensors_are_not_taken_for_attention():
    with emulate(ARCH) as report:
        q, k, v = (each.float() for each in draw(PLAIN, torch.float16))
        ((q * 0.2) @ k.mT).softmax(-1) @ v
    assert report.emulated == {"bmm": 2}


@pytest.mark.parametrize(
    ("shapes", "options"),
    [
        (((L, E), (S, 8), (S, E)), {}),
        (((4, L, E), (3, S, E), (3, S, E)), {"enable_gqa": True}),
        (((L, E), (S, E), (S, E), (L, L)), {}),
        (((L, E), (S, E), (S, E), (L, S)), {"is_causal": True}),
    ],
)
def test_pytorch_refuses_bad_arguments(shapes, options):
    with pytest.raises(RuntimeError), emulate(ARCH):
        attend(*draw(shapes, torch.float16), **options)


@pytest.mark.parametrize("need_weights", [False, True])
@pytest.mark.parametrize("training", [False, True])
def test_multihead_attention(need_weights, training):
    torch.manual_seed(0)
    layer = torch.nn.MultiheadAttention(64, 2, 0.1, batch_first=True).half().train(training)
    x = torch.randn(2, L, 64).half()

    def run():
        torch.manual_seed(1)
        with torch.set_grad_enabled(training):
            return layer(x, x, x, need_weights=need_weights)[0]

    with emulate("h100") as report:
        output = run()
    # For its weights the layer itself takes attention apart, as it does on a GPU.
    assert report.emulated["bmm" if need_weights else "attention"] == 1 + need_weights
    assert error(output, run().double()) < 2e-3


def test_a_batch_of_gradients_passes_through_unfused_attention():
    x = torch.randn(4, 4, dtype=torch.float64, generator=torch.Generator().manual_seed(0))

    def jacobian():
        return torch.autograd.functional.jacobian(
            lambda x: F.scaled_dot_product_attention(x, x, x[:, :2]), x, vectorize=True
        )

    with emulate("h100", strict=True):
        result = jacobian()
    torch.testing.assert_close(result, jacobian())
