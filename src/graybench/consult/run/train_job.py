"""One training run of the workflow. With several GPUs, each process runs this module."""

import json
import logging
import sys
from collections.abc import Mapping
from pathlib import Path
from subprocess import CalledProcessError
from tempfile import TemporaryDirectory
from typing import Any

from graybench.consult.cohort.patient import Cohort
from graybench.consult.run.judging import judge_of
from graybench.consult.run.lazy_encoder import lazy_mediator
from graybench.consult.run.plan import ConsultPlan
from graybench.consult.run.plays import Receipt
from graybench.consult.run.series import judge_purchases
from graybench.consult.run.terms import environment_terms, judge_terms
from graybench.consult.settings import load_consult_settings
from graybench.consult.training.launch import launch
from graybench.consult.training.progress import Means
from graybench.files import write_text
from graybench.journal.gate import Unstarted
from graybench.journal.interrupts import catching_sigterm
from graybench.logs import job_log

logger = logging.getLogger(__name__)


def run_training(config: Mapping[str, Any], run: str, cohort: str, log: str, gpus: int) -> None:
    """Write the run's folder and its receipt. One that the judge's endpoint stops has no result."""
    plan = ConsultPlan(load_consult_settings(config))
    receipt, folder = plan.receipt_path("train", run), plan.training_folder(run)
    if gpus <= 1:
        _train(plan, run, cohort)
    else:
        with TemporaryDirectory() as scratch:
            job = Path(scratch, "job.json")
            write_text(job, json.dumps([dict(config), run, cohort, log], default=str))
            try:
                launch(__name__, [str(job)], gpus)
            except CalledProcessError:
                if not receipt.exists():
                    sys.exit(1)  # the process that failed has logged why
    if receipt.exists():
        (folder / "adapter").mkdir(parents=True, exist_ok=True)
        columns = ",".join([*Means.model_fields, "chosen"])
        for name in ("curve.csv", "validation.csv"):
            write_text(folder / name, f"{columns}\n")
    else:
        Receipt().write(receipt)


def _train(plan: ConsultPlan, run: str, cohort: str) -> bool:
    """Whether it got to its end. If not, the receipt says why."""
    from graybench.consult.training.train import train  # a launcher has no use for torch

    settings, purchases = plan.settings, judge_purchases(plan)
    try:
        train(
            settings.training[run],
            Cohort.read(cohort),
            settings.track_of(run),
            settings.rules,
            lazy_mediator(settings.mediator),
            judge_of(purchases),
            plan.training_folder(run),
            store=plan.results / "checkpoints",
            identity=[environment_terms(settings), judge_terms(settings)],
            judge_threads=purchases.threads if purchases else 1,
        )
    except Unstarted as cause:
        logger.warning("%s stops, and will resume from its last checkpoint: %s", run, cause)
        Receipt(unstarted={str(cause): 1}).write(plan.receipt_path("train", run))
        return False
    return True


if __name__ == "__main__":
    config, run, cohort, log = json.loads(Path(sys.argv[1]).read_text("utf-8"))
    with job_log(log), catching_sigterm():
        # Only a failing process makes accelerate end the others, which would wait for it.
        sys.exit(0 if _train(ConsultPlan(load_consult_settings(config)), run, cohort) else 1)
