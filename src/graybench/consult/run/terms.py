"""What must stay the same for episodes or verdicts to be pooled. Addresses and limits need not.

The names are stored in journals and shown to users, so they never change.
"""

from pathlib import Path

from graybench.consult.cohort.extraction import prompts
from graybench.consult.cohort.patient import Cohort
from graybench.consult.environment.wording import read_prompt, system_prompt
from graybench.consult.policies.own import file_of
from graybench.consult.run.entrants import Entrant
from graybench.consult.settings import ConsultSettings
from graybench.consult.training.settings import start_of
from graybench.files import fingerprint
from graybench.records import Json, checksum

_JUDGE_PROMPTS = ("judge", "judge_given", "judge_guideline", "judge_retry")


def environment_terms(settings: ConsultSettings) -> Json:
    return {
        "cohort.source": settings.cohort.source,
        "cohort.one_liner": settings.cohort.one_liner,
        **{f"rules.{name}": value for name, value in settings.rules},
        "the agent's prompt": checksum(system_prompt(settings.rules)),
        "mediator.model": settings.mediator.model,
        "mediator.min_similarity": settings.mediator.min_similarity,
    }


def policy_terms(settings: ConsultSettings, alias: str) -> Json:
    return {
        **settings.endpoints[alias].attempt_settings(),
        "reply_tokens.policy": settings.reply_tokens.policy,
        **environment_terms(settings),
    }


def judge_terms(settings: ConsultSettings) -> Json:
    if not settings.judge_model:
        return {}
    return {
        **settings.endpoints[settings.judge_model].attempt_settings(),
        "reply_tokens.judge": settings.reply_tokens.judge,
        "the judge's prompt": checksum([read_prompt(name) for name in _JUDGE_PROMPTS]),
    }


def notes_terms(settings: ConsultSettings) -> Json:
    if not settings.notes_model:
        return {}
    return {
        **settings.endpoints[settings.notes_model].attempt_settings(),
        "reply_tokens.notes": settings.reply_tokens.notes,
        "the extraction prompts": checksum(prompts()),
    }


def free_terms(settings: ConsultSettings, entrant: Entrant) -> Json:
    """Of a policy that costs nothing. If they change, it just plays again."""
    terms = environment_terms(settings)
    if entrant.kind == "trained":
        run = entrant.name
        return terms | {
            "training": [settings.training[run], settings.track_of(run), judge_terms(settings)],
            "files": fingerprint(Path(settings.training[run].model).glob("*")),
        }
    if entrant.runs:
        first = settings.training[entrant.runs[0]]
        return terms | {"start": [first.model, first.four_bit, first.sampling, start_of(first)]}
    if target := settings.own_policies.get(entrant.name):
        return terms | {"own": target, "files": fingerprint(file_of(target).parent.glob("*.py"))}
    if not entrant.local:
        return terms
    folders = [Path(folder) for folder in (entrant.local.model, entrant.local.adapter) if folder]
    files = fingerprint(path for folder in folders for path in folder.glob("*"))
    return terms | {"model": entrant.local, "files": files}


def setting_of(settings: ConsultSettings, entrant: Entrant, cohort: Cohort) -> str:
    """Tells whether the stored episodes of a policy that this run leaves out still hold."""
    return checksum([free_terms(settings, entrant), cohort.patients])
