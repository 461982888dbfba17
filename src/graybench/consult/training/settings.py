"""What a training run can be told. The defaults are the paper's."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from graybench.consult.policies.sampling import Sampling
from graybench.records import Record

Algorithm = Literal["grpo", "gdpo"]


class WarmUp(Record):
    """Supervised steps on episodes of random queries and regimens, to teach the format alone."""

    steps: int = Field(40, ge=1, le=100_000)
    episodes_per_step: int = Field(8, ge=1, le=1024)
    learning_rate: float = Field(1e-3, gt=0, le=1)


class TrainingSettings(Record):
    """One run of reinforcement learning. A step is one batch of rollouts and its updates."""

    model: str = Field("meta-llama/Llama-3.1-8B-Instruct", min_length=1)
    """A chat model: its name on the Hugging Face Hub, or a folder."""
    algorithm: Algorithm = "gdpo"
    four_bit: bool = True
    """Hold the frozen model in 4 bits. It applies on a CUDA GPU only."""
    lora_rank: int = Field(32, ge=1, le=1024)
    lora_alpha: int = Field(32, ge=1, le=4096)
    warm_up: WarmUp | None = None
    """For models too small to follow the format from the prompt."""
    steps: int | None = Field(None, ge=1, le=1_000_000)
    """By default, one pass over the training patients."""
    patients_per_step: int = Field(1, ge=1, le=1024)
    rollouts: int = Field(8, ge=2, le=1024)
    """Episodes of each patient, which are ranked against each other."""
    updates_per_step: int = Field(3, ge=1, le=100)
    learning_rate: float = Field(1e-6, gt=0, le=1)
    kl_weight: float = Field(0.01, ge=0, allow_inf_nan=False)
    """The pull towards the policy that reinforcement learning started from."""
    clip: float = Field(0.2, gt=0, lt=1)
    sampling: Sampling = Sampling()
    episodes_per_pass: int = Field(1, ge=1, le=1024)
    """Episodes in one backward pass of one process. More is faster and takes more memory."""
    checkpoint_every: int = Field(50, ge=1)
    """Steps between checkpoints. Each is scored on the validation patients."""
    seed: int = Field(0, ge=0, lt=2**31)

    @model_validator(mode="after")
    def _rollouts_can_differ(self) -> Self:
        if self.sampling.temperature == 0:
            raise ValueError("training needs sampling.temperature above 0, or all rollouts agree")
        return self


def start_of(settings: TrainingSettings) -> dict[str, Any] | None:
    """The settings that decide the warmed-up adapter. Runs that agree on them share it."""
    if settings.warm_up is None:
        return None
    deciding = {"model", "four_bit", "lora_rank", "lora_alpha", "warm_up", "seed"}
    return settings.model_dump(mode="json", include=deciding)
