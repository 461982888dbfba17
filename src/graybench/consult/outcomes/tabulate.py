"""Every table of a study, from its episodes, its cohort and its training curves."""

from collections.abc import Sequence

import pandas as pd

from graybench.consult.cohort.patient import PRIVATE_SOURCES, Cohort
from graybench.consult.episodes import EpisodeFile
from graybench.consult.outcomes import cohort as cohort_tables
from graybench.consult.outcomes import scores
from graybench.consult.outcomes.arms import STATUSES, arms_of
from graybench.consult.outcomes.contrasts import BEHAVIOUR_MEASURES, contrast_table, pairs_of
from graybench.consult.outcomes.design import Design
from graybench.consult.outcomes.episodes import episode_table, query_table
from graybench.consult.outcomes.humans import human_table
from graybench.consult.outcomes.names import SOURCES
from graybench.consult.outcomes.published import published_table
from graybench.consult.outcomes.subgroups import subgroup_contrast_table, subgroup_table
from graybench.consult.outcomes.training import curve_table, validation_table
from graybench.errors import InputError


def _judge(files: Sequence[EpisodeFile]) -> str:
    """Scores from different judges cannot be compared, so they never share a table."""
    scored = [file for file in files if any(row.status == "judged" for row in file.rows)]
    judges = {file.judge: file.policy for file in scored or files[:1]}
    if len(judges) > 1:
        found = "; ".join(f"{policy} by {judge}" for judge, policy in judges.items())
        raise InputError(f"the policies were scored by different judges: {found}")
    return next(iter(judges))


def _refuse_strangers(files: Sequence[EpisodeFile], cohort: Cohort) -> None:
    known = {(patient.id, track) for patient in cohort.patients for track in patient.references}
    for file in files:
        if row := next((r for r in file.rows if (r.patient, r.track) not in known), None):
            raise InputError(
                f"the episodes of {file.policy} are from another cohort: this one has no patient "
                f"{row.patient} on the {row.track} track. Run the target `consult` again"
            )


def _summary(
    episodes: pd.DataFrame, files: Sequence[EpisodeFile], cohort: Cohort, design: Design
) -> pd.DataFrame:
    counts = {status: int((episodes.status == status).sum()) for status in STATUSES}
    evaluated = set(episodes.patient)
    splits = {patient.split for patient in cohort.patients if patient.id in evaluated}
    row = {
        "name": design.name,
        "result": "partial" if counts["unstarted"] else "complete",
        "patients": len(evaluated),
        "splits": " and ".join(filter(splits.__contains__, cohort_tables.SPLITS)),
        "scheduled": len(episodes),
        **counts,
        "mediator": " and ".join(dict.fromkeys(file.mediator for file in files)),
        "subgroup_by": "tissue source site" if cohort.source == "tcga" else "subgroup",
        "holds_patient_data": cohort.source in PRIVATE_SOURCES,
    }
    return pd.DataFrame([row])


def tabulate(
    files: Sequence[EpisodeFile], cohort: Cohort, design: Design
) -> dict[str, pd.DataFrame]:
    """By the names in `names.TABLES`. Each ends in the columns `source` and `judge`."""
    _refuse_strangers(files, cohort)
    episodes = episode_table(files)
    provenance = {"source": SOURCES[cohort.source], "judge": _judge(files)}
    arms = arms_of(episodes)
    pairs = pairs_of(arms, design)
    by_constant = (episodes.policy == design.constant) & (episodes.kind != "human")
    constant_answer = next(filter(None, episodes.recommendation[by_constant]), "")
    tables = {
        "summary": _summary(episodes, files, cohort, design),
        "episodes": episodes,
        "queries": query_table(files),
        "patient_scores": scores.patient_table(arms),
        "scores": scores.score_table(arms),
        "finished_scores": scores.finished_table(arms),
        "contrasts": contrast_table(pairs, ("reward", "finished_reward")),
        "behaviour": scores.behaviour_table(arms),
        "behaviour_contrasts": contrast_table(pairs, BEHAVIOUR_MEASURES),
        "subgroups": subgroup_table(arms),
        "subgroup_contrasts": subgroup_contrast_table(pairs),
        "humans": human_table(episodes, arms),
        "failures": scores.failure_table(episodes),
        "training_curves": curve_table(design),
        "training_validation": validation_table(design),
        "attrition": cohort_tables.attrition_table(cohort),
        "cohort_problems": cohort_tables.problem_table(cohort),
        "cohort_make_up": cohort_tables.make_up_table(cohort),
        "backbones": cohort_tables.backbone_table(cohort, constant_answer),
    }
    measured = {name: table.assign(**provenance) for name, table in tables.items()}
    return measured | {"published": published_table()}
