"""Every attempt that a config calls for, as jobs. All denominators come from here."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from graybench.planning.harness.job import Job
from graybench.planning.optimize.settings import SolverSettings
from graybench.planning.settings import Settings
from graybench.planning.systems.catalogue import LANGUAGE_SYSTEMS, SCRIPTS
from graybench.planning.tasks.names import DEVELOPMENT_SEEDS, pair_names, twin_names
from graybench.planning.tracks import EVALUATION, TRACKS, Track

Cohort = Mapping[str, Sequence[str]]  # evaluation, development, calibration -> patients


def active_tracks(settings: Settings) -> dict[str, Track]:
    evaluation = EVALUATION
    if settings.suite == "hard":
        names = (name for pair in pair_names(settings.recipe.kinds) for name in twin_names(pair))
        evaluation = replace(EVALUATION, families=tuple(names))
    return {"evaluation": evaluation} | {name: TRACKS[name] for name in settings.track_names}


def systems_on(settings: Settings, track: Track) -> list[str]:
    if track.is_evaluation:
        systems = list(settings.systems)
    else:
        language = [name for name, switch in track.language.items() if switch in settings.systems]
        own = [name for name in settings.systems if name in settings.agents]
        own = own if "agent" in track.language else []
        systems = [*track.scripts, *language, *own]
    return [name for name in systems if settings.models or name not in LANGUAGE_SYSTEMS]


def _system_jobs(settings: Settings, track: Track, blank: Job, position: int) -> Iterator[Job]:
    """`position` is the patient's place in its group."""
    if blank.system in SCRIPTS:
        repeats = DEVELOPMENT_SEEDS if track.repeats_scripts else (0,)
        yield blank.replace(entries=tuple(product(track.families, repeats)))
        return
    seeds = settings.seeds if track.is_evaluation else DEVELOPMENT_SEEDS
    for model in settings.models if blank.system in LANGUAGE_SYSTEMS else ("",):
        for turn, seed in enumerate(seeds, start=position * len(seeds)):
            families = track.families
            if track.rotates:
                families = (families[turn % len(families)],)
            entries = tuple((family, seed) for family in families)
            yield blank.replace(model=model, replicate=seed, entries=entries)


def schedule(settings: Settings, cohort: Cohort) -> list[Job]:
    """The evaluation's jobs come first."""
    jobs: list[Job] = []
    for name, track in active_tracks(settings).items():
        chosen = {"method": settings.solver, "deliverable": settings.deliverable}
        solver = SolverSettings.model_validate(chosen | dict(track.solver))
        patients = enumerate(cohort[track.group])
        for system, (position, patient) in product(systems_on(settings, track), patients):
            blank = Job(
                track=name,
                group=track.group,
                task_track=track.tasks_of or name,
                patient=patient,
                system=system,
                entries=(),
                solver=solver,
            )
            jobs += _system_jobs(settings, track, blank, position)
    return jobs
