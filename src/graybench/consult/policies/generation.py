"""Sample responses in a batch. Conversations share one row for as long as their tokens agree."""

from collections.abc import Collection, Sequence

import torch
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence
from transformers import Cache, DynamicCache, PreTrainedModel

from graybench.consult.policies.prefix_tree import PrefixTree
from graybench.consult.policies.sampling import Sampling
from graybench.errors import InputError


@torch.no_grad()
def generate(
    model: PreTrainedModel,
    prompts: Sequence[Sequence[int]],
    sampling: Sampling,
    stops: Collection[int],
    random: torch.Generator,
) -> list[list[int]]:
    """Each prompt's response, with the stop token that ended it unless it ran out of tokens."""
    distinct: dict[tuple[int, ...], int] = {}
    rows = {i: distinct.setdefault(tuple(ids), len(distinct)) for i, ids in enumerate(prompts)}
    logits, cache, mask = _read(model, list(distinct))
    responses: list[list[int]] = [[] for _ in prompts]
    for length in range(1, sampling.max_new_tokens + 1):
        tokens = sample(logits, list(rows.values()), sampling, random)
        branches: dict[tuple[int, int], int] = {}
        for (i, row), token in zip(list(rows.items()), tokens, strict=True):
            responses[i].append(token)
            if token in stops or length == sampling.max_new_tokens:
                del rows[i]
            else:
                rows[i] = branches.setdefault((row, token), len(branches))
        if not rows:
            break
        parents, next_ids = torch.tensor(list(branches), device=model.device).T
        if parents.tolist() != list(range(len(mask))):
            cache.reorder_cache(parents)
        mask = pad(mask[parents], (0, 1), value=1)
        logits = model(
            input_ids=next_ids[:, None],
            attention_mask=mask,
            position_ids=mask.sum(1, keepdim=True) - 1,
            cache=cache,
            use_cache=True,
        ).logits[:, -1]
    return responses


def sample(
    logits: torch.Tensor, rows: list[int], sampling: Sampling, random: torch.Generator
) -> list[int]:
    """One token for each of `rows`, from the likeliest tokens whose mass reaches top-p.

    A draw outside that set is drawn again, which is exact and avoids sorting the vocabulary.
    """
    if not logits.amax(-1).isfinite().all():
        raise InputError("the model's output is not finite; in training, lower learning_rate")
    if sampling.temperature == 0:
        return logits.argmax(-1)[rows].tolist()
    probabilities = (logits.float() / sampling.temperature).softmax(-1)
    cumulative = probabilities.cumsum(-1)

    def draw(row: int) -> int:
        mass = probabilities[row]
        while True:
            point = (1 - torch.rand(1, generator=random).item()) * cumulative[row, -1]
            token = int(torch.searchsorted(cumulative[row], point))
            # The first test is a shortcut: all other tokens together fall short of top-p.
            if mass[token] > 1 - sampling.top_p or mass[mass > mass[token]].sum() < sampling.top_p:
                return token

    return [draw(row) for row in rows]


def _read(
    model: PreTrainedModel, prompts: Sequence[Sequence[int]]
) -> tuple[torch.Tensor, Cache, torch.Tensor]:
    """The next token's logits for each prompt, and the prompts' left-padded cache and mask."""

    def padded(sequences: Sequence[Sequence[int]]) -> torch.Tensor:
        tensors = [torch.tensor(sequence) for sequence in sequences]
        return pad_sequence(tensors, batch_first=True, padding_side="left").to(model.device)

    mask = padded([[1] * len(prompt) for prompt in prompts])
    tree = PrefixTree(prompts)
    if not tree.suits(model.config):
        output = model(
            input_ids=padded(prompts),
            attention_mask=mask,
            position_ids=(mask.cumsum(1) - 1).clamp(min=0),
            logits_to_keep=1,
            use_cache=True,
        )
        return output.logits[:, -1], output.cache, mask
    nodes = padded(tree.paths)
    output = model(**tree.inputs(model.device), logits_to_keep=nodes[:, -1], use_cache=True)
    states = [
        [state[0][:, nodes].transpose(0, 1) for state in (layer.keys, layer.values)]
        for layer in output.cache.layers
    ]
    return output.logits[0], DynamicCache(states, config=model.config), mask
