"""Pack a campaign into one zip that holds no key and none of the patients' files."""

import json
import os
import re
import zipfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import pyarrow.parquet
import yaml

from graybench.errors import InputError
from graybench.files import replacing
from graybench.journal.store import Journal
from graybench.llm.keys import SHORTEST_SECRET
from graybench.planning.harness.job import Job
from graybench.planning.run_plan import Arm, RunPlan, jobs_of_arms, results_folder
from graybench.planning.series import Series
from graybench.planning.settings import Settings
from graybench.planning.sharing.bundle import (
    JOURNAL,
    MANIFEST,
    Manifest,
    StoredCampaign,
    blaming_damage,
)
from graybench.planning.sharing.lagging import RUN_AGAIN, refuse_lagging_scores
from graybench.planning.sharing.mismatches import journal_mismatches

# Places on this machine, one run's choices, and the seed that keeps further tasks held out.
_PRIVATE_KEYS = {"data", "journal", "audit_log", "ratings", "only", "rerun", "suite_seed"}
_FAILURE_DETAIL = re.compile(rb'(?<="failure_detail":)"(?:[^"\\]|\\.)*+"')
_FOLDERS = re.compile(r"(?<![\w:/.])(?:/[^/\s\"]+)+/")


def _is_made_with(settings: Settings, campaign: StoredCampaign) -> bool:
    """As far as the results show it. The bundle's config must be able to make them again."""
    recipes = {tasks.recipe for tasks in campaign.evaluation_tasks.values()}
    data = json.loads((campaign.folder / "data.json").read_bytes())
    path = campaign.folder / "tables" / "execution.parquet"
    rows = pyarrow.parquet.read_table(path).to_pylist() if path.exists() else []
    return (
        recipes == {settings.recipe.name}
        and (data["source"], data["seed"]) == (settings.data.source, settings.data.seed)
        and all(row["value"] == settings.solver for row in rows if row["item"] == "solver")
    )


def _scored_jobs(settings: Settings, campaign: StoredCampaign) -> list[Job]:
    """The jobs behind the tables, which must be those that the config schedules."""
    results = campaign.folder
    path = results / "tables" / "schedule.parquet"
    if not path.exists():
        raise InputError(f"{results}: holds no scored attempts; {RUN_AGAIN}")
    rows = pyarrow.parquet.read_table(path).to_pylist()
    arms = dict.fromkeys(Arm(*(row[name] for name in Arm._fields)) for row in rows)
    jobs = jobs_of_arms(settings, arms, json.loads((results / "cohort.json").read_text()))
    scheduled = {
        (job.track, job.system, job.model, job.rerun, job.patient, *entry)
        for job in jobs
        for entry in job.entries
    }
    key = (*Arm._fields, "patient", "family", "replicate")
    scored = {tuple(row[name] for name in key) for row in rows}
    if scheduled != scored or not _is_made_with(settings, campaign):
        raise InputError(f"{results}: was made with another config; {RUN_AGAIN}")
    # Every run covers these: the scripts, and whatever has attempts stored.
    for arm in RunPlan(settings.replace(rerun=None), ["scripted"]).arms:
        if arm not in arms:
            raise InputError(f"{results}: its tables lack {Series(*arm[1:]).name}; {RUN_AGAIN}")
    return jobs


def _result_files(campaign: StoredCampaign, jobs: list[Job]) -> Iterator[tuple[str, bytes]]:
    paths = {campaign.folder / "cohort.json"}
    for job in jobs:
        paths |= {campaign.tasks_path(job.group, job.patient), campaign.outcomes_path(job.patient)}
        paths |= set(filter(Path.exists, [campaign.folder / "attempts" / job.path]))
    for path in sorted(paths):
        yield path.relative_to(campaign.folder).as_posix(), path.read_bytes()


def _without_host(attempt: bytes) -> bytes:
    first, _, rest = attempt.partition(b"\n")
    claim = json.loads(first)
    claim["owner"] = {"id": claim["owner"]["id"], "host": "", "pid": 0}
    return json.dumps(claim).encode() + b"\n" + rest


def _without_folders(content: bytes) -> bytes:
    """A failed agent's traceback names folders, and with them often their owner."""

    def shortened(detail: re.Match[bytes]) -> bytes:
        return json.dumps(_FOLDERS.sub(".../", json.loads(detail[0]))).encode()

    return _FAILURE_DETAIL.sub(shortened, content)


def _journal_files(journal: Journal) -> Iterator[tuple[str, bytes]]:
    for series in journal.series():
        if running := next((e for e in journal.entries(series) if e.settle() == "open"), None):
            raise InputError(f"{running.path}: the attempt is in progress; pack once it has ended")
    patterns = ("journal.json", "ledger/ledger.json", "frozen/**/*.json", "attempts/**/*.json*")
    for path in sorted(path for pattern in patterns for path in journal.folder.glob(pattern)):
        content = path.read_bytes()
        name = Path(JOURNAL, path.relative_to(journal.folder.parent)).as_posix()
        yield name, _without_host(content) if path.suffix == ".jsonl" else content


def _shared_config(settings: Settings, manifest: Manifest) -> bytes:
    config = settings.model_dump(mode="json", exclude=_PRIVATE_KEYS, exclude_defaults=True)
    config["data"] = manifest.data.model_dump(exclude_defaults=True) | {
        "source": manifest.data.source
    }
    for key, used in (("endpoints", settings.models), ("agents", settings.systems)):
        config[key] = {name: entry for name, entry in config.get(key, {}).items() if name in used}
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True).encode()


def _secrets(settings: Settings) -> dict[str, bytes]:
    variables = [endpoint.api_key_env or "" for endpoint in settings.endpoints.values()]
    variables += [name for agent in settings.agents.values() for name in agent.env]
    values = {name: os.environ.get(name, "").strip() for name in variables}
    return {name: value.encode() for name, value in values.items() if len(value) >= SHORTEST_SECRET}


def pack(settings: Settings, out: Path) -> Manifest:
    if out.exists():
        raise InputError(f"{out}: exists already; choose another --out")
    campaign = StoredCampaign(results_folder(settings))
    journal = Journal(settings.journal, settings.name)
    with blaming_damage(campaign.folder):
        jobs = _scored_jobs(settings, campaign)
    with blaming_damage(journal.folder):
        for behind in (m for job in jobs for m in journal_mismatches(journal, job, campaign)):
            raise InputError(
                f"{campaign.folder}: differs from {journal.folder} on {behind.subject}; {RUN_AGAIN}"
            )
    refuse_lagging_scores(campaign, jobs)
    manifest = Manifest(
        graybench=version("graybench"),
        name=settings.name,
        data=settings.data,
        checksums=campaign.checksums(),
        jobs=tuple(jobs),
    )

    def files() -> Iterator[tuple[str, bytes]]:
        yield MANIFEST, manifest.model_dump_json().encode()
        yield "config.yaml", _shared_config(settings, manifest)
        yield from _result_files(campaign, jobs)
        yield from _journal_files(journal)

    secrets = _secrets(settings)
    try:
        with replacing(out) as scratch, zipfile.ZipFile(scratch, "w") as archive:
            for name, content in files():
                if leaked := [variable for variable, key in secrets.items() if key in content]:
                    raise InputError(
                        f"{name} holds the value of {leaked[0]}, so nothing was packed. "
                        "If that is no secret, pack with the variable unset."
                    )
                # A bare ZipInfo has no time, so equal campaigns give equal bundles.
                archive.writestr(
                    zipfile.ZipInfo(name), _without_folders(content), zipfile.ZIP_DEFLATED
                )
    except OSError as error:
        raise InputError(f"{error.filename or out}: {error.strerror}") from error
    return manifest
