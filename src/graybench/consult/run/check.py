"""The check before any work: the journal, the data, and the endpoints with something to buy."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from graybench.consult.cohort.patient import Cohort
from graybench.consult.run import guards
from graybench.consult.run.cohort_job import NotesUnread, stored_cohort
from graybench.consult.run.endpoints import cap_cause, try_endpoint
from graybench.consult.run.entrants import Entrant
from graybench.consult.run.episode_log import logs_of
from graybench.consult.run.lazy_encoder import lazy_mediator, load_now
from graybench.consult.run.plan import ConsultPlan
from graybench.consult.run.privacy import keep_private
from graybench.consult.run.receipts import unstarted_in
from graybench.consult.run.series import judge_purchases, notes_purchases, policy_purchases
from graybench.errors import InputError
from graybench.journal.location import refuse_disposable
from graybench.llm.prices import Prices

# Input and output tokens, for a rough estimate.
_EPISODE_TOKENS = (6000, 1000)
_VERDICT_TOKENS = (3000, 400)
_WITHOUT_MODELS = "The target `scripted` needs no key and no server."


@dataclass(frozen=True)
class Check:
    plan: ConsultPlan
    say: Callable[[str], object]

    def run(self) -> dict[str, Prices | None]:
        """The endpoints tried, with None where the cap has no room. What is free comes first.

        Raises InputError if the run must not start.
        """
        plan, settings = self.plan, self.plan.settings
        guards.refuse_lost_journal(plan)
        guards.refuse_namesakes(plan)
        keep_private(plan)
        if not settings.used_endpoints:
            return {}
        refuse_disposable(plan.journal)
        playing = [e for e in plan.entrants.values() if e.kind == "model" and plan.may_play(e)]
        guards.refuse_changed_policies(plan, playing)
        for entrant in playing:
            guards.refuse_needless_series(plan, entrant)
        for service in filter(None, [judge_purchases(plan), notes_purchases(plan)]):
            guards.refuse_changed_service(plan, service)
        if not plan.uses_models:
            return {}
        left = {e: count for e in playing if (count := self._episodes_left(e)) != 0}
        aliases = [settings.notes_model] * (self.cohort is None) + [e.alias for e in left]
        aliases += [settings.judge_model] * (bool(left) or self._has_verdicts_left())
        prices = self._try([alias for alias in dict.fromkeys(aliases) if alias])
        self._estimate(left, prices)
        return prices

    def run_alone(self) -> None:
        """For `graybench check`, which has time to load the mediator too."""
        settings = self.plan.settings
        if self.cohort is None:
            step = "has the notes read" if settings.notes_model else "downloads the tables"
            self.say(f"Cohort: {settings.cohort.source}; the workflow {step} first.")
        else:
            self.say(
                f"Cohort: {settings.cohort.source}, with {len(self.cohort.patients)} patients, "
                f"and {len(self.plan.patients(self.cohort))} to evaluate."
            )
        self.say(f"Policies: {', '.join(e.policy for e in self.plan.entrants.values())}.")
        self.say(f"Loading the mediator, {settings.mediator.model}.")
        load_now(lazy_mediator(settings.mediator))
        self.run()

    @cached_property
    def cohort(self) -> Cohort | None:
        """None if it takes a download or a paid call to know."""
        settings = self.plan.settings.cohort
        try:
            return stored_cohort(self.plan)
        except NotesUnread:
            return None
        except InputError:
            if settings.source == "tcga" and not settings.path:
                return None
            raise

    def _episodes_left(self, entrant: Entrant) -> int | None:
        """None is unknown. Without the patients, one that has played is left to its own job."""
        if policy_purchases(self.plan, entrant).withheld:
            return 0
        if self.cohort is None:
            return 0 if self.plan.journal.first_entry(entrant.series) else None
        logs = logs_of(self.plan, entrant, self.cohort)
        guards.refuse_changed_records(self.plan, entrant, logs)
        return sum(log.is_playable for log in logs)

    def _has_verdicts_left(self) -> bool:
        """Whether some policy has yet to be judged in full by this judge."""
        plan, judge = self.plan, judge_purchases(self.plan)
        if judge is None:
            return False
        judged = {d["content"]["policy"] for d in plan.journal.frozen(f"judged/{judge.series}")}
        return any(
            unstarted_in(plan, "judge", name)
            or (name not in judged and (plan.may_play(entrant) or name in plan.stored_names))
            for name, entrant in plan.entrants.items()
        )

    def _try(self, aliases: list[str]) -> dict[str, Prices | None]:
        try:
            for alias in aliases:
                self.plan.settings.endpoints[alias].read_key()
            return {alias: try_endpoint(self.plan, alias, self.say) for alias in aliases}
        except InputError as error:
            raise InputError(f"{error}\nNothing was started. {_WITHOUT_MODELS}") from None

    def _estimate(self, left: dict[Entrant, int | None], prices: dict[str, Prices | None]) -> None:
        settings = self.plan.settings
        if not prices:
            self.say("No endpoint has anything left to do.")
            return
        for alias in (alias for alias, found in prices.items() if found is None):
            self.say(f"{alias} is not called: {cap_cause(settings.max_cost_usd)}.")
        for entrant, count in left.items():
            if count and (price := prices[entrant.alias]):
                cost_usd = count * price.usd(*_EPISODE_TOKENS)
                self.say(f"Episodes of {entrant.name} to play: {count}, roughly ${cost_usd:.2f}.")
        if price := prices.get(settings.judge_model or ""):
            cost_usd = 1000 * price.usd(*_VERDICT_TOKENS)
            self.say(f"1,000 verdicts cost roughly ${cost_usd:.2f}.")
        spent_usd = self.plan.journal.ledger(settings.max_cost_usd).spending().spent_usd
        self.say(f"Spent so far: ${spent_usd:.2f}. max_cost_usd: {settings.max_cost_usd:g}.")
