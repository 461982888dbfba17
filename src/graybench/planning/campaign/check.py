"""The check before any work: the journal, the data, own agents, keys, endpoints and the cost."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from graybench.errors import InputError
from graybench.journal.endpoint_check import check_endpoint
from graybench.journal.location import refuse_disposable
from graybench.llm.prices import Prices
from graybench.llm.probes import Needs
from graybench.planning.campaign import refusals
from graybench.planning.campaign.run_files import Permit, cap_cause
from graybench.planning.campaign.survey import Survey
from graybench.planning.cases.sources import count_targets
from graybench.planning.cohort import choose_cohort
from graybench.planning.run_plan import RunPlan
from graybench.planning.schedule import Cohort
from graybench.planning.series import Series
from graybench.planning.systems.language import MODEL_SYSTEMS
from graybench.records import checksum

_PUBLIC_PATIENTS = 100
_WITHOUT_MODELS = (
    "The target `scripted` needs no key and no server: it runs all that needs no model, and "
    "reports the attempts that the journal has."
)


def expected_cohort(plan: RunPlan) -> Cohort:
    """The patients, without downloading them: stand-ins if only the download could name them."""
    settings, choice = plan.settings, plan.settings.patient_choice
    if settings.data.source == "phantom" or settings.data.path:
        return choose_cohort(count_targets(settings.data), choice)
    if not isinstance(choice, str):
        return choose_cohort(dict.fromkeys(choice, 1), choice)
    for document in reversed(plan.journal.frozen("campaign")):
        if document["content"]["patients"] == [choice]:
            return document["content"]["cohort"]
    return choose_cohort({f"unknown_{n}": 1 for n in range(_PUBLIC_PATIENTS)}, choice)


@dataclass(frozen=True)
class Check:
    survey: Survey
    say: Callable[[str], object]

    @property
    def _plan(self) -> RunPlan:
        return self.survey.plan

    def run(self) -> Permit:
        """Raises InputError if the run must not start. What is free is checked first."""
        survey, settings = self.survey, self._plan.settings
        refusals.refuse_lost_journal(survey)
        if not survey.terms:
            return Permit()
        refuse_disposable(self._plan.journal)
        refusals.refuse_other_source(survey)
        refusals.refuse_unmeant_rerun(survey)
        refusals.refuse_conflicts(survey)
        refusals.refuse_renamed_models(survey)
        unstarted = survey.unstarted(expected_cohort(self._plan))
        aliases = list(dict.fromkeys(series.model for series in unstarted if series.model))
        self._refuse_missing_keys(aliases)
        self._check_own_agents(series.system for series in unstarted if not series.model)
        prices = {}
        for alias in aliases:
            systems = [series.system for series in unstarted if series.model == alias]
            if found := self._check_endpoint(alias, systems):
                prices[alias] = found
        self._estimate(unstarted, prices)
        permitted = [series for series in unstarted if not series.model or series.model in prices]
        withheld = {s.name: survey.why_not(s) for s in survey.terms if not survey.may_start(s)}
        withheld |= {s.name: cap_cause(settings.max_cost_usd) for s in unstarted.keys() - permitted}
        terms = {series.name: checksum(survey.terms[series]) for series in permitted}
        return Permit(terms=terms, withheld=withheld, prices=prices)

    def _refuse_missing_keys(self, aliases: Iterable[str]) -> None:
        problems = []
        for alias in aliases:
            try:
                self._plan.settings.endpoints[alias].read_key()
            except InputError as error:
                problems.append(f"{error}, or take {alias} out of `models`.")
        if problems:
            raise InputError("\n".join([*problems, _WITHOUT_MODELS]))

    def _check_own_agents(self, names: Iterable[str]) -> None:
        for name in names:
            from graybench.planning.agents.run import check_own_agent  # most runs have none

            check_own_agent(name, self._plan.settings.agents[name])

    def _check_endpoint(self, alias: str, system_names: Iterable[str]) -> Prices | None:
        """Its prices, or None if the cap has no room for it. That ends no run: the rest goes on."""
        settings = self._plan.settings
        systems = [MODEL_SYSTEMS[name] for name in system_names]
        needs = Needs(
            prompt_tokens=max(system.prompt_tokens for system in systems),
            output_tokens=max(system.output_tokens for system in systems),
            tools=any(system.offers_tools for system in systems),
        )
        try:
            return check_endpoint(
                self._plan.journal,
                alias,
                settings.endpoints[alias],
                needs,
                cap_usd=settings.max_cost_usd,
                reserved_tokens=[system.reserved_tokens for system in systems],
                say=self.say,
            )
        except InputError as error:
            raise InputError(
                f"{error}\nNo attempt was started. Mend that, or take {alias} out of `models`. "
                f"{_WITHOUT_MODELS}"
            ) from None

    def _estimate(self, unstarted: Counter[Series], prices: dict[str, Prices]) -> None:
        if not unstarted:
            self.say("No attempt of a model or own agent is left to start.")
            return
        self.say("Attempts to run, at most (a task that proves ineligible is not run):")
        total_usd, cap_usd = 0.0, self._plan.settings.max_cost_usd
        for series, count in unstarted.items():
            line = f"  {series.name}: {count}"
            price = prices.get(series.model)
            if price and price.usd(1, 1):
                system = MODEL_SYSTEMS[series.system]
                total_usd += (cost_usd := count * price.usd(*system.typical_tokens))
                held_usd = price.usd(*system.reserved_tokens)
                line += f", roughly ${cost_usd:.2f}; each holds ${held_usd:.2f} while it runs"
            elif series.model and not price:
                line += f", but {cap_cause(cap_usd)}"
            self.say(line)
        if any(series.model for series in unstarted):
            spent_usd = self._plan.journal.ledger(cap_usd).spending().spent_usd
            self.say(
                f"Estimated cost: ${total_usd:.2f}. Spent so far: ${spent_usd:.2f}. "
                f"max_cost_usd: {cap_usd:g}."
            )
