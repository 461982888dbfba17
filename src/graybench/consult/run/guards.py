"""Keep a run from buying something twice, pooling what differs, or losing data."""

from graybench.consult.run.entrants import Entrant
from graybench.consult.run.episode_log import EpisodeLog
from graybench.consult.run.plan import ConsultPlan
from graybench.consult.run.plays import Receipt
from graybench.consult.run.purchases import Purchases
from graybench.consult.run.terms import policy_terms
from graybench.errors import InputError
from graybench.journal.store import changed_terms


def refuse_namesakes(plan: ConsultPlan) -> None:
    for entrant in plan.entrants.values():
        if entrant.kind == "human" and entrant.policy in plan.entrants:
            raise InputError(f"config: {entrant.policy} is a player's name; rename that policy")


def refuse_lost_journal(plan: ConsultPlan) -> None:
    known = {"", *plan.journal.series(), *plan.players}
    for path in (plan.results / "receipts").rglob("[!.]*.json"):
        if (series := Receipt.read(path).series) not in known:
            raise InputError(
                f"{plan.results} holds work of {series} that {plan.journal.folder} does not. Set "
                f"`journal` to the folder that has it, or delete {plan.results} to start anew."
            )


def refuse_changed_policies(plan: ConsultPlan, entrants: list[Entrant]) -> None:
    """Unless a rerun on today's terms has taken the place of the changed one."""
    journal, lines, aliases = plan.journal, [], []
    for entrant in entrants:
        terms = policy_terms(plan.settings, entrant.alias)
        siblings = (e.series for e in plan.entrants.values() if e.alias == entrant.alias)
        if (changes := journal.changes(entrant.series, terms)) and not any(
            journal.first_entry(series) and not journal.changes(series, terms)
            for series in siblings
        ):
            lines.append(f"  {entrant.name}: {'; '.join(changes)}")
            aliases.append(entrant.alias)
    if lines:
        raise InputError(
            "\n".join([f"{journal.folder} holds episodes played on other terms:", *lines])
            + f"\nUndo the change, or add `--config only=[{','.join(aliases)}] rerun=LABEL`, with "
            "a new LABEL, to pay for fresh episodes that are reported beside the old ones."
        )


def refuse_needless_series(plan: ConsultPlan, entrant: Entrant) -> None:
    """A new alias for an old model, or a label that was left in the config."""
    journal, settings = plan.journal, plan.settings
    if journal.first_entry(entrant.series):
        return
    stored = [Entrant(name, "model") for name in plan.stored_models]
    if (
        entrant.rerun
        and {"", entrant.rerun} <= {old.rerun for old in stored}
        and entrant.alias not in {old.alias for old in stored}
    ):
        raise InputError(
            f"rerun: {entrant.rerun} is still set, and {entrant.alias} has no episodes to play "
            "again. Run it without `rerun`, or leave it out."
        )
    for old in stored:
        entry = journal.first_entry(old.series)
        if (
            (entry and old.alias not in settings.models and old.rerun == entrant.rerun)
            and entry.claim["facts"]["base_url"] == settings.endpoints[entrant.alias].base_url
            and not journal.changes(old.series, policy_terms(settings, entrant.alias))
        ):
            raise InputError(
                f"models: {entrant.alias} is what {journal.folder} knows as {old.alias}, and its "
                f"episodes would be bought again. Keep the alias {old.alias} (`label` sets the "
                "name that is shown), or list both if they are different models."
            )


def refuse_changed_service(plan: ConsultPlan, purchases: Purchases) -> None:
    """Choosing another endpoint as judge or reader is meant; an edit to this one may not be."""
    journal, role = plan.journal, purchases.series.partition("+")[0]
    if purchases.withheld or purchases.retry_label or purchases.stored_series:
        return
    for series in journal.series():
        entry = journal.first_entry(series) if series.startswith(f"{role}+") else None
        if entry and entry.claim["facts"]["alias"] == purchases.alias:
            changes = "; ".join(changed_terms(entry.claim["terms"], purchases.terms))
            raise InputError(
                f"{journal.folder} holds {role} calls to {purchases.alias} on other terms: "
                f"{changes}.\nUndo the change, or add `--config only=[{role}] rerun=LABEL` to pay "
                "for them again. That plays no model's episode again."
            )


def refuse_changed_records(plan: ConsultPlan, entrant: Entrant, logs: list[EpisodeLog]) -> None:
    """Unless a rerun has met those patients as they now are."""
    siblings = [e.series for e in plan.entrants.values() if e.alias == entrant.alias]

    def was_replayed(log: EpisodeLog) -> bool:
        others = (EpisodeLog(plan, series, log.replicate, log.patient) for series in siblings)
        return any(other.has_begun and not other.is_of_another_record for other in others)

    outdated = [log for log in logs if log.is_of_another_record]
    if outdated and not any(map(was_replayed, outdated)):
        changed = [log.patient.id for log in outdated]
        raise InputError(
            f"cohort: {plan.journal.folder} holds episodes of {entrant.name} on another record of "
            f"{changed[0]} ({len(set(changed))} such patients). Undo the change, or add `--config "
            f"only=[{entrant.alias}] rerun=LABEL`, with a new LABEL, to pay for fresh episodes."
        )
