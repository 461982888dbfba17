"""What a run has left undone, from its jobs' receipts."""

from graybench.consult.run.entrants import PERSON
from graybench.consult.run.plan import ConsultPlan
from graybench.consult.run.plays import Receipt
from graybench.consult.run.terms import environment_terms
from graybench.journal.store import changed_terms

_UNDONE = {"train": "training stopped", "play": "{} to play", "judge": "{} to judge"}
_MAX_LINES = 20


def unstarted_in(plan: ConsultPlan, stage: str, name: str) -> dict[str, int]:
    path = plan.receipt_path(stage, name)
    return Receipt.read(path).unstarted if path.exists() else {}


def players_left_out(plan: ConsultPlan) -> list[str]:
    """A person who played by other rules, or with another mediator, cannot be compared."""
    terms = environment_terms(plan.settings)
    return [
        f"{name.removeprefix(PERSON)}'s episodes are kept, but not shown: {'; '.join(changes)}."
        for name, theirs in plan.players.items()
        if (changes := changed_terms(theirs, terms))
    ]


def closing_words(plan: ConsultPlan) -> str:
    """Empty if nothing is left to buy."""
    lines = [
        f"  {name}, {words.format(count)}: {cause}"
        for name in plan.entrants
        for stage, words in _UNDONE.items()
        for cause, count in unstarted_in(plan, stage, name).items()
    ]
    if not lines:
        return ""
    return "\n".join(
        [
            "The results are partial:",
            *lines[:_MAX_LINES],
            "Once the cause is mended, the same command resumes; nothing is bought twice.",
        ]
    )
