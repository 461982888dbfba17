"""The settings of an episode and of the mediator. Importing them loads no model."""

from typing import Literal

from pydantic import Field

from graybench.records import Record


class Rules(Record):
    max_turns: int = Field(5, ge=1, le=50)
    prompt: Literal["full", "brief"] = "full"
    """`brief` is for tiny models: a one-line system prompt and terse observations."""
    state_budget: bool = True
    """Tell the agent how many turns it has, and how many are left."""
    penalise_rejections: bool = True
    """Whether a rejected query draws the format penalty, as an invalid turn always does."""


class MediatorSettings(Record):
    model: str = Field("Qwen/Qwen3-Embedding-0.6B", min_length=1)
    """A sentence-transformers model: its name on the Hugging Face hub, or a folder."""
    device: str | None = None
    """A torch device such as `cpu` or `cuda:1`. By default, a GPU if there is one."""
    min_similarity: float | None = Field(None, ge=-1, le=1)
    """A query whose nearest field is less similar than this retrieves nothing."""
