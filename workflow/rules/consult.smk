# The consult benchmark's settings, paths and schedule.

import re

from graybench.consult.cohort.build import input_files
from graybench.consult.environment.wording import PROMPTS
from graybench.consult.run.check import Check
from graybench.consult.run.endpoints import start_run
from graybench.consult.run.episode_log import steps_folder
from graybench.consult.run.extra import require_extra
from graybench.consult.run.plan import ConsultPlan
from graybench.consult.run.receipts import closing_words, other_terms, silent_turns, unstarted_in
from graybench.consult.run.terms import free_terms, judge_terms, notes_terms, policy_terms
from graybench.consult.settings import load_consult_settings
from graybench.files import fingerprint

try:
    settings = load_consult_settings(config)
    plan = ConsultPlan(settings, TARGETS)
    ENTRANTS = plan.entrants
    if not plan.redraws_only:
        require_extra(settings)
        COHORT_FILES = fingerprint(input_files(settings.cohort))
except InputError as error:
    stop(error)

RESULTS = plan.results.as_posix()
LOGS = f"{RESULTS}/logs"
CONSULT_ENVIRONMENT = conda_environment("consult")
COHORT = plan.cohort_path.as_posix()
PLAYED = plan.played_path("{policy}").as_posix()
EPISODES = plan.episodes_path("{policy}").as_posix()
EPISODE_FILES = [EPISODES.format(policy=name) for name in ENTRANTS]
STUDY = plan.design
MEDIATOR = settings.mediator.model_dump(mode="json")
SCHEDULE = settings.model_dump(include={"tracks", "split", "max_patients", "journal"})

if Path(RESULTS, "data.json").exists():
    stop(f"name: {RESULTS} holds a planning study; give the consult benchmark another name")
if plan.redraws_only and not (ENTRANTS and Path(COHORT).exists()):
    stop(f"{RESULTS} has no episodes to draw yet; run the target `consult` or `scripted` first")
if not ENTRANTS:
    stop("policies: there is nothing to evaluate" + " without a model" * (not plan.uses_models))

if workflow.is_main_process and settings.used_endpoints:
    if getattr(workflow.execution_settings, "no_hooks", False):
        stop("--no-hooks would skip the check that must come before any model is called")
if workflow.local_exec and "local_models" not in workflow.global_resources:  # --resources wins
    workflow.register_resource("local_models", 1)  # two might not fit on one GPU


def one_of(names):
    """A wildcard constraint. A policy that no rule matches is left as it is."""
    return "|".join(map(re.escape, names)) or "(?!)"


def playing(*kinds):
    """Those of the journal always have a job, since it may only have to copy."""
    entrants = (entrant for entrant in ENTRANTS.values() if entrant.kind in kinds)
    return [e.name for e in entrants if e.kind in ("model", "human") or plan.may_play(e)]


def receipt(stage, name="{policy}"):
    return plan.receipt_path(stage, name).as_posix()


@cache
def policy_stamps(script, name):
    """One policy's code and settings, and a stamp that reruns a job which left something undone."""
    entrant, stage = ENTRANTS[name], script.split("_")[1]
    if entrant.kind == "model":
        uses = [policy_terms(settings, entrant.alias)]
    elif entrant.kind == "human":
        uses = [len(list(steps_folder(plan.journal, name).rglob("[!.]*.json")))]
    else:
        uses = [free_terms(settings, entrant)]
    if stage != "train":
        uses += [SCHEDULE, plan.replicates(entrant)]
    if stage == "judge":
        retry_label = settings.judge_model and plan.retry_label("judge")
        uses += [judge_terms(settings), retry_label, played(name)]
    return [
        stamp(f"{script}/{name}", script=script, files=sorted(PROMPTS.glob("*.md")), uses=uses),
        *rerun_stamp(f"unstarted/{stage}/{name}", unstarted_in(plan, stage, name)),
    ]


def stamps_for(script):
    return lambda wildcards: policy_stamps(script, wildcards[0])


def played(name):
    path = PLAYED.format(policy=name)
    return [path] if name in playing(ENTRANTS[name].kind) or Path(path).exists() else []


def training_of(wildcards):
    """The receipt of the run that writes a policy's adapter, if one does."""
    entrant = ENTRANTS[wildcards.policy]
    adapter = entrant.local.adapter
    return [receipt("train", adapter.parent.name)] if entrant.runs and adapter else []


onstart:
    prepare_scheduler([])
    if workflow.touch or plan.redraws_only:
        return
    try:
        prices = Check(plan, lambda line: print(line, file=sys.stderr)).run()
    except InputError as error:
        stop(error)
    start_run(plan, prices, origin_of_run(plan.journal, settings.used_endpoints))


onsuccess:
    for words in filter(None, [*other_terms(plan), *silent_turns(plan), closing_words(plan)]):
        print(f"\n{ERROR_PREFIX}{words}", file=sys.stderr)
