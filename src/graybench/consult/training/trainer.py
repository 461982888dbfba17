"""TRL's trainer, set up for the paper's objective."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from trl import GRPOConfig, GRPOTrainer

from graybench.consult.environment.reward import Components
from graybench.consult.policies.prefix_tree import PrefixTree
from graybench.consult.training.progress import Outcome
from graybench.consult.training.settings import Algorithm, TrainingSettings
from graybench.errors import InputError

# The others wait while one process warms up, or is held up by a slow judge.
_PROCESS_TIMEOUT_S = 6 * 3600


def trainer_config(
    settings: TrainingSettings, steps: int, processes: int, folder: Path
) -> GRPOConfig:
    """TRL counts updates where we count steps, and the episodes of one pass of one process."""
    episodes = settings.patients_per_step * settings.rollouts
    if episodes % processes:
        raise InputError(
            f"training: the {episodes} episodes of a step (patients_per_step x rollouts) cannot be"
            f" shared evenly by {processes} GPUs"
        )
    share = episodes // processes
    per_pass = max(size for size in range(1, settings.episodes_per_pass + 1) if share % size == 0)
    on_gpu = torch.cuda.is_available()
    config = GRPOConfig(
        output_dir=str(folder),
        multi_objective_aggregation=(
            "sum_then_normalize" if settings.algorithm == "grpo" else "normalize_then_sum"
        ),
        scale_rewards="group",
        loss_type="grpo",
        epsilon=settings.clip,
        beta=settings.kl_weight,
        use_bias_correction_kl=False,
        temperature=settings.sampling.temperature,
        num_generations=settings.rollouts,
        num_iterations=settings.updates_per_step,
        per_device_train_batch_size=per_pass,
        gradient_accumulation_steps=share // per_pass,
        learning_rate=settings.learning_rate,
        lr_scheduler_type="constant",
        weight_decay=0.0,
        max_grad_norm=1.0,
        max_steps=steps * settings.updates_per_step,
        save_steps=settings.checkpoint_every * settings.updates_per_step,
        logging_steps=settings.updates_per_step,
        shuffle_dataset=False,
        seed=settings.seed,
        use_cpu=not on_gpu,
        activation_checkpointing=on_gpu,
        # If true, TRL casts a 4-bit model's adapter to bfloat16, which rounds small updates away.
        bf16=False,
        pad_to_multiple_of=None,
        ddp_find_unused_parameters=False,
        ddp_timeout=_PROCESS_TIMEOUT_S,
        dataloader_pin_memory=False,
        disable_tqdm=True,
        report_to="none",
    )
    # A process uses one GPU. If it sees more, transformers would spread over them, and TRL refuse.
    config._n_gpu = min(config.n_gpu, 1)
    return config


def reward_functions(algorithm: Algorithm) -> list[Callable[..., list[float | None]]]:
    """The whole reward for GRPO, and its five components for GDPO.

    After a judge's failure every one is None, even those that need no judge: TRL leaves out a
    rollout only if it has no reward at all, and would otherwise add up the rest.
    """

    def reader(name: str) -> Callable[..., list[float | None]]:
        def read(outcome: Sequence[Outcome], **_: Any) -> list[float | None]:
            return [getattr(one.scores, name) if one.scores else None for one in outcome]

        read.__name__ = name
        return read

    return [reader(name) for name in (["reward"] if algorithm == "grpo" else Components._fields)]


class Trainer(GRPOTrainer):
    def _get_per_token_logps_and_entropies(
        self,
        model: torch.nn.Module,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor,
        logits_to_keep: int,
        batch_size: int | None = None,
        **options: Any,
    ) -> tuple[torch.Tensor, torch.Tensor | None, torch.Tensor | None]:
        """The same values as TRL's, but without computing padding, or a shared prefix twice."""
        real, size = attention_mask.bool(), batch_size or len(input_ids)
        rows = [ids[mask].tolist() for ids, mask in zip(input_ids, real, strict=True)]
        trees = {
            start: PrefixTree(rows[start : start + size]) for start in range(0, len(rows), size)
        }
        if not all(tree.suits(self.model.config) for tree in trees.values()):
            return super()._get_per_token_logps_and_entropies(
                model, input_ids, attention_mask, logits_to_keep, batch_size, **options
            )
        completion = real[:, -logits_to_keep:]
        scored = [
            range(len(row) - length, len(row))
            for row, length in zip(rows, completion.sum(1).tolist(), strict=True)
        ]
        parts = [
            tree.log_probs(model, scored[start : start + size], self.temperature)
            for start, tree in trees.items()
        ]
        log_probs, entropy = (
            flat.new_zeros(completion.shape).masked_scatter(completion, flat)
            for flat in map(torch.cat, zip(*parts, strict=True))
        )
        return log_probs, entropy, None

    def _send_telemetry(self) -> None:
        """TRL would report each run to Hugging Face. A run on patient records reports nothing."""
