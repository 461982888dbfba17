"""What a run has left undone, from its jobs' receipts."""

from graybench.consult.run.entrants import PERSON
from graybench.consult.run.plan import ConsultPlan
from graybench.consult.run.plays import Receipt
from graybench.consult.run.terms import policy_terms

_UNDONE = {"train": "training stopped", "play": "{} to play", "judge": "{} to judge"}
_MAX_LINES = 20


def unstarted_in(plan: ConsultPlan, stage: str, name: str) -> dict[str, int]:
    path = plan.receipt_path(stage, name)
    return Receipt.read(path).unstarted if path.exists() else {}


def other_terms(plan: ConsultPlan) -> list[str]:
    """A line for each policy whose stored episodes were not played as the config now says."""
    lines = [
        f"{name.removeprefix(PERSON)}'s episodes are kept, but not shown: {'; '.join(changes)}."
        for name, changes in plan.players_on_other_terms.items()
    ]
    for model in (entrant for entrant in plan.entrants.values() if entrant.kind == "model"):
        if changes := plan.journal.changes(model.series, policy_terms(plan.settings, model.alias)):
            lines.append(f"{model.name} is shown as it played earlier: {'; '.join(changes)}.")
    return lines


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
