# Reinforcement learning. Checkpoints are no rule's output, so a job that is killed resumes.


rule consult_train:
    """Train an adapter, and keep the one that does best on the validation patients."""
    input:
        cohort=COHORT,
        code=stamps_for("consult_train"),
    output:
        adapter=directory(f"{RESULTS}/training/{{run}}/adapter"),
        curve=f"{RESULTS}/training/{{run}}/curve.csv",
        validation=f"{RESULTS}/training/{{run}}/validation.csv",
        receipt=receipt("train", "{run}"),
    log:
        f"{LOGS}/consult_train/{{run}}.log",
    wildcard_constraints:
        run=one_of(plan.running_trainings),
    conda:
        conda_environment("consult", "gpu")
    threads: 8
    resources:
        local_models=1,
    script:
        "../../scripts/consult_train.py"
