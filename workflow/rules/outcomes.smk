# Recompute dose from the stored fluences, and gather one row for each scheduled attempt.

OUTCOMES = f"{RESULTS}/outcomes/{{patient}}.json"
OUTCOME_TABLES = ("schedule", "attempts", "track_attempts", "goals", "score_parts", "witness_goals")


rule score_patient:
    """Score all of one patient's attempts against their tasks."""
    input:
        case=CASE,
        tasks=tasks_of_patient,
        attempts=attempts_of_patient,
        code=stamp("score_patient", uses=[plan.arms, settings.seeds]),
    output:
        outcomes=OUTCOMES,
    log:
        f"{LOGS}/score_patient/{{patient}}.log",
    conda:
        ENVIRONMENT
    params:
        jobs=schedule_of_patient,
        attempts_folder=f"{RESULTS}/attempts",
    script:
        "../../scripts/score_patient.py"


rule tabulate_outcomes:
    input:
        cohort=COHORT,
        outcomes=lambda wildcards: expand(OUTCOMES, patient=scheduled_patients()),
        code=stamp("tabulate_outcomes"),
    output:
        **{name: table(name) for name in OUTCOME_TABLES},
    log:
        f"{LOGS}/tabulate_outcomes.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        systems=plan.systems,
    script:
        "../../scripts/tabulate_outcomes.py"


rule score_reference_plans:
    """PlanScore of the calibration patients' reference plans."""
    input:
        cohort=COHORT,
        code=stamp("score_reference_plans", uses=[DATA, DATA_FINGERPRINT]),
    output:
        calibration=table("calibration"),
    log:
        f"{LOGS}/score_reference_plans.log",
    priority: 3  # among the longest jobs, so it starts first
    conda:
        ENVIRONMENT
    params:
        data=DATA,
    script:
        "../../scripts/score_reference_plans.py"


products += [*rules.tabulate_outcomes.output, *table("calibration")]
