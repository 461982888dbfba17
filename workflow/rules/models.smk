# Language systems and own agents. Their attempts live in the journal; a job's output is a copy.


onstart:
    from graybench.planning.campaign.check import Check

    if workflow.touch:  # no job will run, so no endpoint is worth a paid probe
        return
    prepare_scheduler(limits)
    if not may_need_models():
        return
    try:
        permit = Check(survey, lambda line: print(line, file=sys.stderr)).run()
    except InputError as error:
        stop(error)
    if survey.terms:
        shutil.rmtree(run_folder(plan.results), ignore_errors=True)
        permit.replace(
            solve_slots=workflow.cores if workflow.local_exec else None,
            origin=origin_of_run(
                plan.journal, {a: settings.endpoints[a] for a in permit.prices}
            ),
        ).write(permit_path(plan.results))


onsuccess:
    if survey.terms and Path(COHORT).exists():
        if words := survey.closing_words(json.loads(Path(COHORT).read_text())):
            print(f"\n{ERROR_PREFIX}{words}", file=sys.stderr)


if survey.terms:

    rule freeze_campaign:
        """Before any attempt, copy the tasks, checksums and running order into the journal."""
        input:
            cohort=COHORT,
            tasks=scheduled_tasks,
            code=stamp("freeze_campaign"),
        output:
            freeze=FREEZE,
        log:
            f"{LOGS}/freeze_campaign.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            arms=starting_arms,
            code=CODE,
        script:
            "../../scripts/freeze_campaign.py"

    rule finish_evaluation:
        """The development tracks wait for this, so that they never spend the evaluation's money."""
        input:
            freeze=FREEZE,
            receipts=lambda wildcards: receipts(["evaluation"]),
        output:
            touch(EVALUATED),
        localrule: True


for system in filter(is_journalled, plan.running_systems):
    modules = [MODEL_SYSTEMS[system].import_name] if system in MODEL_SYSTEMS else []
    digests = {
        "solver_digest": solver_digest(settings.solver),
        "system_digest": code_digest(SESSION, *modules),
    }

    rule:
        name:
            f"run_{system}"
        input:
            case=CASE,
            tasks=tasks_of_track,
            turn=of_job(system, turn),
            code=stamp(f"run_{system}", *modules, script="run_journalled", uses=settings.journal),
        output:
            attempts=f"{RESULTS}/attempts/{journalled_path(system)}.json",
            receipt=f"{RECEIPTS}/{journalled_path(system)}.json",
        log:
            f"{LOGS}/run_{system}/{journalled_path(system)}.log",
        wildcard_constraints:
            label=f"(?:@{ALIAS_PATTERN})?",
        priority: of_job(system, job_priority)
        conda:
            ENVIRONMENT
        threads: of_job(system, cores_held)
        resources:
            **{name: of_job(system, limit_held, name) for name in limits},
            runtime=of_job(system, longest_minutes),
        params:
            job=of_job(system, lambda job: job.model_dump(mode="json")),
            digests=digests,
        script:
            "../../scripts/run_journalled.py"


rule tabulate_execution:
    """Settings, checksums and server facts, and the hashed order beside the one that really ran."""
    input:
        cohort=COHORT,
        tasks=scheduled_tasks,
        receipts=lambda wildcards: receipts(plan.tracks),
        code=stamp("tabulate_execution", uses=[plan.arms, CODE, settings]),
    output:
        execution=table("execution"),
        running_order=table("running_order"),
    log:
        f"{LOGS}/tabulate_execution.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        arms=[list(arm) for arm in plan.arms],
        code=CODE,
    script:
        "../../scripts/tabulate_execution.py"


products += rules.tabulate_execution.output
