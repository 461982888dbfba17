"""Train an adapter on a cohort, or resume doing so, and write the best one with its curves."""

import logging
import os
import shutil
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from filelock import FileLock
from peft import LoraConfig, get_peft_model, load_peft_weights, set_peft_model_state_dict
from pydantic_core import to_jsonable_python
from transformers import set_seed

from graybench.consult.cohort.patient import Cohort, Patient, Split, Track
from graybench.consult.environment.mediator import Mediator
from graybench.consult.environment.settings import Rules
from graybench.consult.environment.verdict import Judge
from graybench.consult.environment.wording import system_prompt
from graybench.consult.policies.local import LocalModel
from graybench.consult.training.checkpoints import (
    Checkpoints,
    copy_adapter,
    folder_for,
    save_adapter,
)
from graybench.consult.training.rollouts import Environment
from graybench.consult.training.run import Run
from graybench.consult.training.settings import TrainingSettings, start_of
from graybench.consult.training.trainer import trainer_config
from graybench.consult.training.warm_up import warm_up
from graybench.errors import InputError
from graybench.files import fingerprint
from graybench.records import checksum

logger = logging.getLogger(__name__)

# These only trade memory for speed, so a run that ran out of memory resumes with lower ones.
_MEMORY_SETTINGS: dict[str, Any] = {"episodes_per_pass": True, "sampling": {"batch"}}


def train(
    settings: TrainingSettings,
    cohort: Cohort,
    track: Track,
    rules: Rules,
    mediator: Mediator,
    judge: Judge,
    folder: Path,
    *,
    store: Path,
    identity: Any,
    judge_threads: int = 1,
) -> None:
    """Write adapter/, curve.csv, validation.csv and, after a warm-up, start/ into `folder`.

    Checkpoints go under `store`, which runs can share. `identity` holds whatever else decides
    the run, such as the settings of the judge and the mediator. Under accelerate, every process
    makes this call.
    """
    training, validation = _patients(cohort, track, "train"), _patients(cohort, track, "validation")
    steps = settings.steps or max(1, len(training) // settings.patients_per_step)
    setting = {
        "model_files": fingerprint(Path(settings.model).glob("*")),
        "training": checksum(training),
        "rules": rules.model_dump(),
        "prompt": checksum(system_prompt(rules)),
        "identity": to_jsonable_python(identity),
    }
    terms = settings.model_dump(mode="json", exclude=_MEMORY_SETTINGS) | setting
    checkpoints = Checkpoints(store, terms | {"track": track, "validation": checksum(validation)})
    start_terms = start_of(settings)
    start = folder_for(store, "warm-up", start_terms | setting) if start_terms else None
    processes = int(os.environ.get("WORLD_SIZE", 1))
    config = trainer_config(settings, steps, processes, checkpoints.folder)
    with FileLock(f"{checkpoints.folder}.lock") if config.should_save else nullcontext():
        config.distributed_state.wait_for_everyone()
        progress = checkpoints.read()
        if progress.step:
            logger.warning("%s holds %d of %d steps.", checkpoints.folder, progress.step, steps)
        if progress.step < steps or (start and not start.exists()):
            environment = Environment(track, rules, mediator, judge, judge_threads)
            agent = _starting_agent(settings, training, environment, start)
            if progress.step < steps:
                run = Run(settings, config, agent, environment, training, validation, checkpoints)
                progress = run.finish()
        if config.should_save:
            if progress.best_step == 0:
                logger.warning("%s: no checkpoint beat the starting policy on validation.", folder)
            if start:
                copy_adapter(start, folder / "start")
            else:
                shutil.rmtree(folder / "start", ignore_errors=True)  # an earlier run's
            copy_adapter(checkpoints.adapter(progress.best_step), folder / "adapter")
            progress.write_tables(folder)


def _patients(cohort: Cohort, track: Track, split: Split) -> list[Patient]:
    if patients := cohort.on(track, split):
        return patients
    raise InputError(f"training: the cohort has no {split} patient on the {track} track")


def _starting_agent(
    settings: TrainingSettings,
    training: list[Patient],
    environment: Environment,
    start: Path | None,
) -> LocalModel:
    base = LocalModel.load(settings.model, four_bit=settings.four_bit)
    set_seed(settings.seed)
    lora = LoraConfig(
        task_type="CAUSAL_LM",
        r=settings.lora_rank,
        lora_alpha=settings.lora_alpha,
        lora_dropout=0.0,
        target_modules="all-linear",
    )
    agent = LocalModel(get_peft_model(base.model, lora), base.chat.tokenizer)
    if start and settings.warm_up:
        with FileLock(f"{start}.lock"):  # whichever process or run comes first does it for all
            if not start.exists():
                warm_up(agent, settings.warm_up, training, environment, settings.seed)
                save_adapter(agent.model, start)
        set_peft_model_state_dict(agent.model, load_peft_weights(str(start), device="cpu"))
    return agent
