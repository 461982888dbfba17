"""The three things that are bought: a policy's turns, verdicts, and extractions from notes."""

from graybench.consult.run.entrants import Entrant
from graybench.consult.run.plan import ConsultPlan
from graybench.consult.run.purchases import Purchases
from graybench.consult.run.terms import judge_terms, notes_terms, policy_terms
from graybench.records import Json, checksum

_NO_MODELS = "the target `scripted` calls no model"


def policy_purchases(plan: ConsultPlan, entrant: Entrant) -> Purchases:
    terms = policy_terms(plan.settings, entrant.alias)
    withheld = ""
    if plan.journal.changes(entrant.series, terms):
        withheld = "its prompts or settings have changed, so it is not extended"
    elif not plan.uses_models:
        withheld = _NO_MODELS
    elif not plan.may_play(entrant):
        label = f"with rerun={entrant.rerun}" if entrant.rerun else "without `rerun`"
        withheld = f"it plays only {label}" if entrant.rerun != plan.rerun else "`only` omits it"
    tokens = plan.settings.reply_tokens.policy
    return Purchases(plan, entrant.alias, entrant.series, terms, tokens, withheld)


def judge_purchases(plan: ConsultPlan) -> Purchases | None:
    settings = plan.settings
    if not settings.judge_model:
        return None
    tokens = settings.reply_tokens.judge
    return _service(plan, "judge", settings.judge_model, judge_terms(settings), tokens)


def notes_purchases(plan: ConsultPlan) -> Purchases | None:
    settings = plan.settings
    if not settings.notes_model:
        return None
    tokens = settings.reply_tokens.notes
    return _service(plan, "notes", settings.notes_model, notes_terms(settings), tokens)


def _service(plan: ConsultPlan, role: str, alias: str, terms: Json, tokens: int) -> Purchases:
    """Filed under its terms, so that a new alias for the same model buys nothing again."""
    return Purchases(
        plan,
        alias,
        f"{role}+{checksum(terms)[:12]}",
        terms,
        tokens,
        withheld="" if plan.uses_models else _NO_MODELS,
        retry_label=plan.retry_label(role),
    )
