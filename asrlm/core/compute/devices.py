"""Where a pretrained network runs, and whether it may do so in half the bits."""

from typing import Any

PRECISIONS = ("auto", "float32", "bfloat16")


def best_device() -> Any:
    import torch

    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_fast_bfloat16(device: Any) -> bool:
    """Where the hardware lacks it, bfloat16 is several times slower than float32."""
    import torch

    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    features = torch.cpu.get_capabilities()
    return bool(features.get("amx_bf16") or features.get("avx512_bf16"))
