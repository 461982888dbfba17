# From a source to patients, each with a record and its references.

COHORT_SETTINGS = settings.cohort.model_dump(mode="json")


rule consult_fetch:
    """Download the tables, unless they are local. No rule owns the download, so it is kept."""
    input:
        code=stamp("consult_fetch", uses=COHORT_SETTINGS),
    output:
        receipt=f"{RESULTS}/source.json",
    log:
        f"{LOGS}/consult_fetch.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        cohort=COHORT_SETTINGS,
    script:
        "../../scripts/consult_fetch.py"


rule consult_cohort:
    """Read the patients, apply the inclusion rules, and scan the records for leaks."""
    input:
        source=rules.consult_fetch.output.receipt,
        code=stamp(
            "consult_cohort",
            uses=[
                COHORT_SETTINGS,
                COHORT_FILES,
                settings.notes_model and [notes_terms(settings), plan.retry_label("notes")],
            ],
        ),
    output:
        cohort=COHORT,
        receipt=receipt("cohort", "cohort"),
    log:
        f"{LOGS}/consult_cohort.log",
    conda:
        ENVIRONMENT
    script:
        "../../scripts/consult_cohort.py"
