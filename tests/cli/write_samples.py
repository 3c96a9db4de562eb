"""Writes samples/ with the libraries that users write such files with."""

import json
import os
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

os.chdir(Path(__file__).with_name("samples"))

w = torch.tensor([[1.0, -2], [3, 4]])
types = ["bfloat16", "float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz"]
types += ["float16", "float32", "float64", "int8", "int16", "int32", "int64"]
pairs = torch.tensor([[0xC2], [0x65]], dtype=torch.uint8)  # w in E2M1, the first in the low bits
tensors = {name: w.to(getattr(torch, name), copy=True) for name in types} | {
    "fp4": pairs.view(torch.float4_e2m1fn_x2),
    "pairs": pairs.clone(),
    'caf\u00e9 "$(w)"\\:0/\U0001f600': w.clone(),
    "bias": torch.tensor([10.0, 20]),
    "e8m0": torch.tensor([[0.5], [4]]).to(torch.float8_e8m0fnu),
    "e4m3": torch.tensor([[0.75], [13]]).to(torch.float8_e4m3fn),
    "complex": w.to(torch.complex64),
}
save_file(tensors, "model.safetensors", metadata={"format": "pt"})
save_file({"w": w}, "one.safetensors", metadata={"format": "pt"})
index = {"metadata": {}, "weight_map": {"w": "one.safetensors", "fp4": "model.safetensors"}}
Path("model.safetensors.index.json").write_text(json.dumps(index, indent=2) + "\n")

torch.save({"w": w}, "model.pt")
torch.save({"w": w}, "legacy.bin", _use_new_zipfile_serialization=False)

np.savez("one.npz", w=w.numpy())
arrays = {"w": w.numpy(), "a/b.c": np.asfortranarray(w.numpy()).astype(">f8")}
np.savez_compressed("compressed.npz", **arrays, long=np.ones((200, 2)), objects=np.array([[{}]]))
