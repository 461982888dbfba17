"""One run of reinforcement learning: its rollouts, validation and checkpoints, around TRL."""

import logging
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from accelerate.utils import gather_object
from datasets import Dataset
from transformers import PrinterCallback, TrainerCallback
from trl import GRPOConfig

from graybench.consult.cohort.patient import Patient
from graybench.consult.policies.local import LocalModel, random_source
from graybench.consult.training.checkpoints import Checkpoints
from graybench.consult.training.progress import Means, Outcome, Progress
from graybench.consult.training.rollouts import Environment
from graybench.consult.training.settings import TrainingSettings
from graybench.consult.training.trainer import Trainer, reward_functions
from graybench.errors import InputError

logger = logging.getLogger(__name__)

MAX_UNJUDGED_STEPS = 5


def schedule(patients: Sequence[Patient], count: int, seed: int) -> list[str]:
    """The ids of `count` patients, in passes that are each shuffled anew."""
    random = np.random.default_rng(seed)
    passes = (random.permutation(len(patients)) for _ in range(0, count, len(patients)))
    return [patients[index].id for order in passes for index in order][:count]


class Run(TrainerCallback):
    """Every process holds the same progress; the main one writes it."""

    def __init__(
        self,
        settings: TrainingSettings,
        config: GRPOConfig,
        agent: LocalModel,
        environment: Environment,
        training: Sequence[Patient],
        validation: Sequence[Patient],
        checkpoints: Checkpoints,
    ) -> None:
        self.settings, self.config, self.agent = settings, config, agent
        self.environment, self.validation, self.checkpoints = environment, validation, checkpoints
        self.patients = {patient.id: patient for patient in training}
        self.progress = checkpoints.read()
        self.curve = list(self.progress.curve)
        steps = config.max_steps // settings.updates_per_step
        ids = schedule(training, steps * settings.patients_per_step, settings.seed)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "You are using `rollout_func`")  # TRL is pinned
            self.trainer = Trainer(
                model=agent.model,
                processing_class=agent.chat.tokenizer,
                args=config,
                train_dataset=Dataset.from_dict({"prompt": ids}),
                rollout_func=self.roll_out,
                reward_funcs=reward_functions(settings.algorithm),
                callbacks=[self],
            )
        self.trainer.remove_callback(PrinterCallback)

    def finish(self) -> Progress:
        if not self.progress.validation:
            self.validate(update=0)
        update = self.progress.step * self.settings.updates_per_step
        state = self.checkpoints.trainer_state(update)
        self.trainer.train(resume_from_checkpoint=str(state) if update else None)
        return self.progress

    def roll_out(self, ids: list[str], trainer: Trainer) -> dict[str, Any]:
        """TRL passes this process's share of the step, with each id once for each rollout."""
        step = trainer.state.global_step // self.settings.updates_per_step + 1
        # Seeded by the step, so that a resumed run plays the episodes that were judged before.
        random = random_source(self.settings.seed, step, self.config.process_index)
        transcripts, outcomes = self.environment.roll_out(
            self.agent, [self.patients[patient] for patient in ids], self.settings.sampling, random
        )
        everyone = gather_object(outcomes)
        self.curve.append(self._means("Training", step, everyone))
        recent = self.curve[-MAX_UNJUDGED_STEPS:]
        if sum(means.reward is None for means in recent) == MAX_UNJUDGED_STEPS:
            raise _judge_is_down(f"{MAX_UNJUDGED_STEPS} steps in a row", everyone)
        return {
            "prompt_ids": [transcript.prompt for transcript in transcripts],
            "completion_ids": [transcript.completion for transcript in transcripts],
            "env_mask": [list(map(int, transcript.by_agent)) for transcript in transcripts],
            "logprobs": None,
            "outcome": outcomes,
        }

    def on_save(self, args: GRPOConfig, state: Any, control: Any, **_: Any) -> None:
        self.validate(state.global_step)

    def validate(self, update: int) -> None:
        step = update // self.settings.updates_per_step
        share = self.validation[self.config.process_index :: self.config.world_size]
        greedy = self.settings.sampling.replace(temperature=0)
        _, outcomes = self.environment.roll_out(self.agent, share, greedy, random_source(0))
        everyone = gather_object(outcomes)
        means = self._means("Validation", step, everyone)
        if step == 0 and means.reward is None:
            raise _judge_is_down("the first validation", everyone)
        self.progress = self.progress.replace(curve=list(self.curve)).validated(step, everyone)
        if self.config.should_save:
            resume_update = update if update < self.config.max_steps else None
            self.checkpoints.commit(self.progress, self.agent.model, resume_update)

    def _means(self, stage: str, step: int, outcomes: Sequence[Outcome]) -> Means:
        means = Means.of(step, outcomes)
        if self.config.should_save:
            shown = (f"{name} {value:.4g}" for name, value in means if value is not None)
            logger.info("%s: %s", stage, ", ".join(shown))
            for failure in sorted({outcome.failure for outcome in outcomes if outcome.failure}):
                logger.warning("%s step %d: the judge failed (%s)", stage, step, failure)
        return means


def _judge_is_down(when: str, outcomes: Sequence[Outcome]) -> InputError:
    return InputError(
        f"training: the judge failed on every episode of {when} ({outcomes[-1].failure})."
        " The journal keeps these failures: to have the judge asked again, add"
        " --config only=[judge,RUN] rerun=LABEL, with this run's name and a label of your choice."
    )
