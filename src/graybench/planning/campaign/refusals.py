"""Configs that would buy attempts twice, lose them, or pool those that differ."""

from graybench.config_file import refuse_word_for_nothing
from graybench.errors import InputError
from graybench.planning.campaign.run_files import Receipt, receipts_folder
from graybench.planning.campaign.survey import Survey
from graybench.planning.series import Series


def refuse_conflicts(survey: Survey) -> None:
    if not survey.conflicts:
        return
    lines = [f"  {series.name}: {'; '.join(survey.stale[series])}" for series in survey.conflicts]
    systems = ",".join(dict.fromkeys(series.system for series in survey.conflicts))
    models = dict.fromkeys(series.model for series in survey.conflicts if series.model)
    spares_a_model = 0 < len(models) < len(survey.plan.settings.models)
    narrowed = f"only=[{systems}]" + (f" models=[{','.join(models)}]" if spares_a_model else "")
    raise InputError(
        "\n".join([f"{survey.plan.journal.folder} holds attempts made on other terms:", *lines])
        + f"\nUndo the change, or add `--config {narrowed} rerun=LABEL`, with a new "
        "LABEL, to pay for fresh attempts that are reported beside the old ones."
    )


def refuse_renamed_models(survey: Survey) -> None:
    """The journal files attempts by alias, so a new alias would buy them all again."""
    journal, settings = survey.plan.journal, survey.plan.settings
    dropped = [s for s in map(Series.named, journal.series()) if s.model not in settings.models]
    for new in filter(survey.may_start, survey.terms):
        for old in dropped:
            entry = journal.first_entry(old.name)
            if (
                (new.model and entry and old._replace(model=new.model) == new)
                and entry.claim["facts"]["base_url"] == settings.endpoints[new.model].base_url
                and not journal.changes(old.name, survey.terms[new])
                and not journal.first_entry(new.name)
            ):
                raise InputError(
                    f"models: {new.model} is what {journal.folder} knows as {old.model}, and "
                    f"its attempts would be bought again. Keep the alias {old.model} (`label` "
                    "sets the name that is shown), or list both if they are different models."
                )


def refuse_unmeant_rerun(survey: Survey) -> None:
    """What is bought under a label does not count for a run without it."""
    label, journal = survey.plan.rerun, survey.plan.journal
    refuse_word_for_nothing(label)
    known = [Series.named(name) for name in journal.series()]
    if label and {"", label} <= {series.rerun for series in known}:
        for series in filter(survey.may_start, survey.terms):
            if series[:2] not in {each[:2] for each in known}:
                raise InputError(
                    f"rerun: {label} is still set, and {series._replace(rerun='').name} has no "
                    "attempts to make again. Run it without `rerun`, or leave it out."
                )


def refuse_lost_journal(survey: Survey) -> None:
    """Going on would buy the attempts again, and overwrite their last copy."""
    journal, results = survey.plan.journal, survey.plan.results
    for path in receipts_folder(results).rglob("[!.]*.json"):
        receipt = Receipt.read(path)
        if not all(journal.entry(receipt.series, name) for name in receipt.copied):
            raise InputError(
                f"{results} holds attempts of {receipt.series} that {journal.folder} does not. "
                f"Set `journal` to the folder that has them, or delete {results} to start anew."
            )


def refuse_other_source(survey: Survey) -> None:
    journal, source = survey.plan.journal, survey.plan.settings.data.source
    for document in journal.frozen("campaign")[:1]:
        if (frozen := document["content"]["source"]) != source:
            raise InputError(
                f"data.source: {journal.folder} was frozen on {frozen}, and its plans mean "
                f"nothing on the matrix of {source}. Give this campaign another `name`."
            )
