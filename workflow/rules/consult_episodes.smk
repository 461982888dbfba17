# Each policy plays, and is then judged on every track. Loading a model takes longer than many
# episodes do, so one job covers all of a policy's replicates.


rule consult_play_scripted:
    """A scripted agent's episodes."""
    input:
        cohort=COHORT,
        code=stamps_for("consult_play_scripted"),
    output:
        played=PLAYED,
    log:
        f"{LOGS}/consult_play_scripted/{{policy}}.log",
    wildcard_constraints:
        policy=one_of(playing("scripted")),
    conda:
        CONSULT_ENVIRONMENT
    script:
        "../../scripts/consult_play_scripted.py"


rule consult_play_local:
    """The episodes of a Hugging Face model, trained here or not."""
    input:
        cohort=COHORT,
        trained=training_of,
        code=stamps_for("consult_play_local"),
    output:
        played=PLAYED,
    log:
        f"{LOGS}/consult_play_local/{{policy}}.log",
    wildcard_constraints:
        policy=one_of(playing("local", "trained")),
    conda:
        conda_environment("consult", "gpu")
    threads: 8
    resources:
        local_models=1,
    script:
        "../../scripts/consult_play_local.py"


rule consult_play_model:
    """The episodes of a model behind an endpoint. They live in the journal; this is a copy."""
    input:
        cohort=COHORT,
        code=stamps_for("consult_play_model"),
    output:
        played=PLAYED,
        receipt=receipt("play"),
    log:
        f"{LOGS}/consult_play_model/{{policy}}.log",
    wildcard_constraints:
        policy=one_of(playing("model")),
    conda:
        CONSULT_ENVIRONMENT
    script:
        "../../scripts/consult_play_model.py"


rule consult_copy_played:
    """The episodes that a person has played with `graybench play`."""
    input:
        cohort=COHORT,
        code=stamps_for("consult_copy_played"),
    output:
        played=PLAYED,
        receipt=receipt("play"),
    log:
        f"{LOGS}/consult_copy_played/{{policy}}.log",
    wildcard_constraints:
        policy=one_of(playing("human")),
    conda:
        ENVIRONMENT
    script:
        "../../scripts/consult_copy_played.py"


rule consult_judge:
    """Score a policy's episodes. Another judge replays none, unless it trained the policy."""
    input:
        cohort=COHORT,
        played=lambda wildcards: played(wildcards.policy),
        code=stamps_for("consult_judge"),
    output:
        episodes=EPISODES,
        receipt=receipt("judge"),
    log:
        f"{LOGS}/consult_judge/{{policy}}.log",
    wildcard_constraints:
        policy=one_of(ENTRANTS),
    conda:
        ENVIRONMENT
    script:
        "../../scripts/consult_judge.py"
