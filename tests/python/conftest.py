import warnings

import numpy as np
import pytest

collect_ignore = ["cuda_suite"]


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def simulated_gpu(monkeypatch):
    """A gfx942, on which any report that a test does not catch fails it."""
    import torch

    import softmma.triton

    monkeypatch.delenv("SOFTMMA_HIP_CHECKS", raising=False)
    softmma.triton.activate("gfx942")
    torch.manual_seed(1)
    with warnings.catch_warnings(action="error", category=softmma.triton.KernelWarning):
        yield
