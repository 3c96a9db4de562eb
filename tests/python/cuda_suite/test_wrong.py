import pytest
import torch
from triton_kernels import run_copy


@pytest.mark.filterwarnings("ignore")
def test_passes_on_a_card():
    y = torch.zeros(8, device="cuda")[:4]
    run_copy(torch.ones(8, device="cuda"), y, 8)
    assert y.all()
