"""What a small model needs to run at a fair speed on a CPU."""

import ctypes
import platform
from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

SHORT_ATTENTION = "short_sdpa"
_MAX_SCORES = 2**24  # past this, the fused kernel's saving of memory matters more
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from glibc's malloc.h


def keep_freed_memory() -> None:
    """Otherwise each large tensor goes back to the system, and the next is paged in afresh."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def short_attention(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    scaling: float,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    """Plain products, which in bfloat16 are faster than torch's fused kernel for the CPU.

    Tensors are (batch, heads, tokens, width). Query heads share key heads in groups.
    """
    batch, heads, tokens, width = query.shape
    keys = key.shape[2]
    if batch * heads * tokens * keys > _MAX_SCORES:
        return sdpa_attention_forward(
            module, query, key, value, attention_mask, scaling=scaling, **options
        )
    if attention_mask is None:
        attention_mask = torch.ones(1, 1, tokens, keys, dtype=torch.bool).tril(keys - tokens)
    grouped = (batch, key.shape[1], -1)
    scores = ((query * scaling).reshape(*grouped, width) @ key.mT).view(batch, heads, tokens, keys)
    hidden = scores.new_zeros(()).where(attention_mask, torch.finfo(scores.dtype).min / 2)
    weights = (scores + hidden).softmax(-1).view(*grouped, keys)
    return (weights @ value).view(batch, heads, tokens, -1).transpose(1, 2).contiguous(), None


AttentionInterface.register(SHORT_ATTENTION, short_attention)
AttentionMaskInterface.register(SHORT_ATTENTION, sdpa_mask)
