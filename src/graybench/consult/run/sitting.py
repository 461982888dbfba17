"""A person's cases, played through the same episodes as a model's, and kept in the journal."""

from graybench.consult.cohort.build import fetch
from graybench.consult.environment.wording import system_prompt
from graybench.consult.policies.terminal import ask_person, briefing
from graybench.consult.run.cohort_job import stored_cohort
from graybench.consult.run.entrants import PERSON, Entrant
from graybench.consult.run.episode_log import logs_of, steps_folder
from graybench.consult.run.lazy_encoder import lazy_mediator, load_now
from graybench.consult.run.plan import ConsultPlan
from graybench.consult.run.privacy import keep_private
from graybench.consult.run.terms import environment_terms
from graybench.errors import InputError
from graybench.journal.location import refuse_disposable
from graybench.journal.store import changed_terms


class Sitting:
    def __init__(self, plan: ConsultPlan, player: str) -> None:
        self._plan = plan
        # A name in other letter case is the same person, who must not see a case twice.
        known = (name for name in plan.players if name.lower() == (PERSON + player).lower())
        self._person = Entrant(next(known, PERSON + player), "human")
        self._terms = environment_terms(plan.settings)
        self._refuse_conflicts()
        keep_private(plan)
        fetch(plan.settings.cohort)
        logs = logs_of(plan, self._person, stored_cohort(plan))
        self._logs = [log for log in logs if not log.is_of_another_record]

    def _refuse_conflicts(self) -> None:
        plan, name = self._plan, self._person.policy
        refuse_disposable(plan.journal)
        if name.lower() in map(str.lower, plan.entrants):
            raise InputError(f"player: {name} is the name of a policy; choose another")
        if changes := changed_terms(plan.players.get(self._person.name, self._terms), self._terms):
            raise InputError(
                f"player: {name} has played on other terms: {'; '.join(changes)}. "
                "Undo the change, or play under another name."
            )

    def play(self, cases: int | None) -> None:
        """A case that was begun comes first, then those that the fewest others have begun."""
        plan = self._plan
        others = [steps_folder(plan.journal, name) for name in plan.players]
        waiting = sorted(
            (log for log in self._logs if not log.has_ended),
            key=lambda log: (not log.has_begun, sum((o / log.folder).exists() for o in others)),
        )[:cases]
        if not waiting:
            return
        mediator = lazy_mediator(plan.settings.mediator)
        load_now(mediator)
        print(briefing(system_prompt(plan.settings.rules)))
        print("Each turn is saved as you send it. Ctrl-D leaves; the same command resumes.")
        for number, log in enumerate(waiting, 1):
            print(f"\n=== Case {number} of {len(waiting)} ===")
            while not log.has_ended:
                response = ask_person(log.episode.messages)
                player = {"series": self._person.name, "terms": self._terms}
                plan.journal.freeze("players", self._person.name, player)
                log.respond(response, mediator)

    def farewell(self) -> str:
        """No score is shown: it would teach the player the judge's answers."""
        finished = sum(log.has_ended for log in self._logs)
        return (
            f"{self._person.policy} has finished {finished} of {len(self._logs)} cases. They are "
            f"in {self._plan.journal.folder}, and enter the tables when the workflow next runs."
        )
