"""What a run says as it ends, from the journal and its jobs' receipts."""

from graybench.consult.run.entrants import PERSON
from graybench.consult.run.plan import ConsultPlan
from graybench.consult.run.plays import Receipt
from graybench.consult.run.terms import policy_terms
from graybench.printing import counted

_UNDONE = {"train": "training stopped", "play": "{} to play", "judge": "{} to judge"}
_MAX_LINES = 20


def _receipt(plan: ConsultPlan, stage: str, name: str) -> Receipt:
    path = plan.receipt_path(stage, name)
    return Receipt.read(path) if path.exists() else Receipt()


def unstarted_in(plan: ConsultPlan, stage: str, name: str) -> dict[str, int]:
    return _receipt(plan, stage, name).unstarted


def silent_turns(plan: ConsultPlan) -> list[str]:
    """They lower a score, and a setting may be to blame."""
    return [
        f"{name} said nothing in {counted(count, 'turn')}, scored as invalid: {cause}."
        for name in plan.entrants
        for cause, count in _receipt(plan, "play", name).silences.items()
    ]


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
