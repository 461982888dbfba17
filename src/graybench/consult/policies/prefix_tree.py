"""Run sequences through a model as one tree, so that a prefix which they share is computed once.

The rollouts of a patient share the prompt, and often their first turns too.
"""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import DynamicCache, DynamicLayer, PreTrainedConfig

from graybench.consult.policies.cpu import SHORT_ATTENTION

MAX_NODES = 2048  # the mask is dense, so attention costs the square of this
# These take the order of tokens from position ids and the attention mask alone.
MODEL_TYPES = ("glm4", "llama", "mistral", "qwen2", "qwen3")


class PrefixTree:
    def __init__(self, sequences: Sequence[Sequence[int]]) -> None:
        nodes: dict[tuple[int, int], int] = {}
        self.paths: list[list[int]] = []
        """For each sequence, the nodes of its tokens. They rise along a path."""
        for sequence in sequences:
            path, node = [], -1
            for token in sequence:
                node = nodes.setdefault((node, token), len(nodes))
                path.append(node)
            self.paths.append(path)
        self.tokens = [token for _, token in nodes]

    def suits(self, config: PreTrainedConfig) -> bool:
        return (
            len(self.tokens) <= MAX_NODES
            and config.model_type in MODEL_TYPES
            and config._attn_implementation in ("sdpa", SHORT_ATTENTION)
            and all(type(layer) is DynamicLayer for layer in DynamicCache(config=config).layers)
        )

    def inputs(self, device: torch.device) -> dict[str, Any]:
        """A batch of one row, in which a node attends to itself and its ancestors."""
        input_ids = torch.tensor([self.tokens], device=device)
        if len(self.paths) == 1:  # an ordinary sequence, which suits any model
            return {"input_ids": input_ids}
        on_path = torch.zeros(len(self.paths), len(self.tokens), device=device)
        for row, path in enumerate(self.paths):
            on_path[row, path] = 1
        attends = (on_path.T @ on_path > 0).tril()
        return {
            "input_ids": input_ids,
            "attention_mask": attends[None, None],
            "position_ids": attends.sum(1)[None] - 1,
        }

    def log_probs(
        self, model: torch.nn.Module, scored: Sequence[Sequence[int]], temperature: float = 1.0
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The log-probability and the entropy at the `scored` positions of each sequence, flat."""
        device = next(model.parameters()).device
        pairs = [(path, at) for path, ats in zip(self.paths, scored, strict=True) for at in ats]
        parents = torch.tensor([path[at - 1] for path, at in pairs], device=device)
        tokens = torch.tensor([self.tokens[path[at]] for path, at in pairs], device=device)
        kept, rows = parents.unique(return_inverse=True)
        logits = model(**self.inputs(device), logits_to_keep=kept, use_cache=False).logits[0]
        log_probs = logits.float().div_(temperature).log_softmax(-1)
        with torch.no_grad():
            entropy = -log_probs.exp().mul_(log_probs).sum(-1)
        return log_probs[rows, tokens], entropy[rows]
