"""Triton kernels that are right if they are called rightly."""

import inspect

import triton
import triton.language as tl


def place_of(kernel, text):
    """FILE:LINE of the kernel's line that has this text."""
    lines, first = inspect.getsourcelines(kernel.fn)
    (number,) = (first + i for i, line in enumerate(lines) if text in line)
    return f"{inspect.getsourcefile(kernel.fn)}:{number}"


@triton.jit(do_not_specialize=["n", "x_step", "y_step"])
def copy(x, y, n, x_step, y_step):
    i = tl.program_id(0) * 64 + tl.arange(0, 64)
    value = tl.load(x + i * x_step, mask=i < n)
    tl.store(y + i * y_step, value, mask=i < n)


def run_copy(x, y, n, x_step=1, y_step=1):
    return copy[(triton.cdiv(n, 64),)](x, y, n, x_step, y_step, num_warps=1)


@triton.jit
def matmul(a, b, d, m, n, k, BLOCK: tl.constexpr, STEP: tl.constexpr):
    rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)[:, None]
    columns = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)[None, :]
    total = tl.zeros((BLOCK, BLOCK), tl.float32)
    for first in range(0, k, STEP):
        ks = first + tl.arange(0, STEP)
        left = tl.load(a + rows * k + ks[None, :], (rows < m) & (ks[None, :] < k), 0)
        right = tl.load(b + ks[:, None] * n + columns, (ks[:, None] < k) & (columns < n), 0)
        total = tl.dot(left, right, total)
    tl.store(d + rows * n + columns, total, (rows < m) & (columns < n))


@triton.jit
def attention(q, k, v, out, length, WIDTH: tl.constexpr, BLOCK: tl.constexpr):
    """Causal, with a running softmax."""
    rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    features = tl.arange(0, WIDTH)[None, :]
    queries = tl.load(q + rows[:, None] * WIDTH + features)
    peak = tl.full((BLOCK,), float("-inf"), tl.float32)
    weight = tl.zeros((BLOCK,), tl.float32)
    total = tl.zeros((BLOCK, WIDTH), tl.float32)
    for first in range(0, length, BLOCK):
        seen = first + tl.arange(0, BLOCK)
        scores = tl.dot(queries, tl.load(k + seen[:, None] * WIDTH + features).T) * WIDTH**-0.5
        scores = tl.where(seen[None, :] <= rows[:, None], scores, float("-inf"))
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        shrink, shares = tl.exp(peak - new_peak), tl.exp(scores - new_peak[:, None])
        values = tl.load(v + seen[:, None] * WIDTH + features)
        total = tl.dot(shares.to(tl.float16), values, total * shrink[:, None])
        peak, weight = new_peak, weight * shrink + tl.sum(shares, 1)
    tl.store(out + rows[:, None] * WIDTH + features, total / weight[:, None])


@triton.jit
def follow(table, out, DEPTH: tl.constexpr):
    """Sums the four floats at the end of a chain of addresses."""
    address = tl.load(table)
    for _ in tl.static_range(DEPTH - 1):
        address = tl.load(address.to(tl.pointer_type(tl.int64)))
    values = tl.load(address.to(tl.pointer_type(tl.float32)) + tl.arange(0, 4))
    tl.store(out, tl.sum(values))


@triton.jit
def add_up(x, total):
    tl.atomic_add(total, tl.load(x + tl.program_id(0)))
