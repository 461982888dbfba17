"""What the tables are called, and how sources, judges and tracks are named in print."""

TABLES = (
    "summary",
    "episodes",
    "queries",
    "patient_scores",
    "scores",
    "finished_scores",
    "contrasts",
    "behaviour",
    "behaviour_contrasts",
    "subgroups",
    "subgroup_contrasts",
    "humans",
    "failures",
    "training_curves",
    "training_validation",
    "attrition",
    "cohort_problems",
    "cohort_make_up",
    "backbones",
    "published",
)
SOURCES = {
    "tcga": "TCGA-COAD",
    "generated": "generated patients, not real ones",
    "notes": "own notes (patient data)",
    "records": "own records (patient data)",
}
TRACKS = {"guideline": "Guideline", "given": "Treatment-given"}
KINDS = {
    "trained": "Trained",
    "local": "Local models",
    "model": "Served models",
    "scripted": "Scripted baselines",
    "human": "People",
}
COMPARISONS = {
    "start": "Against the policy that training started from",
    "constant": "Against the constant answer",
    "model": "Against a served model",
    "other": "Other pairs",
}
STATUS_WORDS = {
    "finished": "Finished",
    "unfinished": "Out of turns",
    "judge_failed": "Judge failed",
    "policy_failed": "Policy failed",
    "unstarted": "Unstarted",
}
NOT_FOR_CARE = "Research benchmark, not for patient care."
