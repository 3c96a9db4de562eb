"""A suite as it would be written for a card. test_triton_pytest.py runs it."""

import torch

assert torch.cuda.is_available()
