"""One job of a journalled system: make its unstarted attempts, then copy all from the journal."""

import importlib
import logging
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from graybench.errors import InputError
from graybench.journal.buyer import Buyer
from graybench.journal.chat import Chat, StoredChat
from graybench.journal.claims import Claim, Entry
from graybench.journal.gate import Gate, Unstarted
from graybench.journal.slots import slot
from graybench.journal.store import Journal, changed_terms
from graybench.llm.ledger import CapReached
from graybench.llm.request import function_tool
from graybench.planning.campaign import episode
from graybench.planning.campaign.resuming import ResumableSession
from graybench.planning.campaign.run_files import (
    Permit,
    Receipt,
    cap_cause,
    permit_path,
    run_folder,
)
from graybench.planning.campaign.terms import current_terms
from graybench.planning.cases.case import Case
from graybench.planning.harness.attempt import Attempt, AttemptSet
from graybench.planning.harness.contract import Call, function_schemas
from graybench.planning.harness.job import Job
from graybench.planning.harness.summary import case_summary
from graybench.planning.optimize.solver import Solver
from graybench.planning.run_plan import results_folder
from graybench.planning.series import Series, attempt_name, in_running_order
from graybench.planning.settings import Settings
from graybench.planning.systems.language import MODEL_SYSTEMS, LanguageSystem
from graybench.planning.tasks.task import Task, TaskSet
from graybench.records import Json, checksum

_POLL_S = 0.25
Play = Callable[[Call], tuple[str, str]]


@dataclass(frozen=True)
class JournalledJob:
    job: Job
    settings: Settings
    case: Case
    solver_digest: str
    system_digest: str  # of the system's code and all that it calls

    def run(self, tasks: TaskSet) -> tuple[AttemptSet, Receipt]:
        by_family = {task.family: task for task, _ in self.job.eligible(tasks)}
        waiting = in_running_order(self.job, by_family)
        unstarted: dict[str, str] = {}
        entries: dict[str, Entry] = {}
        # Another workflow's attempt is passed over, and waited for once our own are done.
        while waiting:
            for family in waiting:
                name = attempt_name(self.job, family)
                try:
                    if not self._journal.entry(self._series, name):
                        self._start(by_family[family])
                except Unstarted as cause:
                    logging.getLogger(__name__).info("%s is unstarted: %s", name, cause)
                    unstarted[name] = str(cause)
                    continue
                entry = self._journal.entry(self._series, name)
                if entry and entry.settle() in ("finished", "interrupted"):
                    entries[name] = entry
            settled = unstarted | entries
            if waiting := [f for f in waiting if attempt_name(self.job, f) not in settled]:
                time.sleep(_POLL_S)
        attempts = tuple(
            self._copy(task, entries[name])
            for task in by_family.values()
            if (name := attempt_name(self.job, task.family)) in entries
        )
        receipt = Receipt(series=self._series, copied=tuple(entries), unstarted=unstarted)
        return AttemptSet(matrix_name=self.case.matrix_name, attempts=attempts), receipt

    @cached_property
    def _journal(self) -> Journal:
        return Journal(self.settings.journal, self.settings.name)

    @property
    def _results(self) -> Path:
        return results_folder(self.settings)

    @cached_property
    def _permit(self) -> Permit:
        return Permit.read(permit_path(self._results))

    @cached_property
    def _terms(self) -> Json:
        return current_terms(self.settings, Series.of(self.job))

    @property
    def _series(self) -> str:
        return Series.of(self.job).name

    @property
    def _seed(self) -> int:
        return self.job.replicate or 0

    @property
    def _system(self) -> LanguageSystem | None:
        """None for an own agent."""
        return MODEL_SYSTEMS.get(self.job.system)

    @property
    def _planner_digest(self) -> str:
        return checksum([self.system_digest, self.job.solver])[:12]

    @cached_property
    def _shared_solver(self) -> Solver:
        return Solver(self.case, self.job.solver)

    def _subject(self, task: Task) -> Json:
        # Without defaults, so that a field that a later release adds changes no key.
        request = task.runnable_request.model_dump(mode="json", exclude_defaults=True)
        return {"matrix": self.case.matrix_name, "request": checksum(request)}

    def _claiming(self, task: Task) -> AbstractContextManager[Claim | None]:
        facts = {"solver_digest": self.solver_digest, "solver": self.job.solver.model_dump()}
        if self.job.model:
            facts["base_url"] = self.settings.endpoints[self.job.model].base_url
        name = attempt_name(self.job, task.family)
        return self._journal.claim(self._series, name, self._terms, self._subject(task), facts)

    def _start(self, task: Task) -> None:
        if self._series not in self._permit.terms:
            cause = "this command does not run it"
            raise Unstarted(self._permit.withheld.get(self._series, cause))
        if self._permit.terms[self._series] != checksum(self._terms):
            raise Unstarted("a prompt or setting was changed while the workflow ran")
        if self._system:
            return self._buy(task, self._system)
        from graybench.planning.agents.run import run_own_agent  # a model's job is spared these

        agent = self.settings.agents[self.job.system]
        with self._claiming(task) as claim:
            if claim:
                claim.append("launch")
                self._play(task, lambda call: run_own_agent(agent, call, self._seed), claim)

    @cached_property
    def _buyer(self) -> Buyer:
        assert self._system is not None
        endpoint = self.settings.endpoints[self.job.model]
        if self._permit.origin:
            self._permit.origin.refuse_unfit_node(self._journal, endpoint)
        schemas = function_schemas() if self._system.offers_tools else []
        return Buyer(
            endpoint=endpoint,
            prices=self._permit.prices[self.job.model],
            ledger=self._journal.ledger(self.settings.max_cost_usd),
            gate=Gate(run_folder(self._results) / "endpoints", self.job.model),
            slots=self._journal.folder / "slots" / self.job.model,
            output_tokens=self._system.output_tokens,
            tools=[function_tool(**schema) for schema in schemas],
            seed=self._seed,
        )

    def _buy(self, task: Task, system: LanguageSystem) -> None:
        def play(claim: Claim, chat: Chat) -> None:
            made = self._play(task, partial(episode.run_language_system, system, chat=chat), claim)
            if made.failure == "system_error":  # it may well meet every attempt that follows
                self._buyer.gate.close(f"graybench itself failed with {made.failure_detail}")

        self._warm_up(task, system)
        worst_case_usd = self._buyer.prices.usd(*system.reserved_tokens)
        # Once the cap has turned an attempt away, what is left is kept for the evaluation.
        development = Gate(run_folder(self._results), "development")
        if worst_case_usd and self.job.track != "evaluation":
            development.wait()
        try:
            self._buyer.attempt(partial(self._claiming, task), play, worst_case_usd)
        except CapReached:
            cause = cap_cause(self.settings.max_cost_usd)
            if self.job.track == "evaluation":
                development.close(cause)
            raise Unstarted(cause) from None

    def _warm_up(self, task: Task, system: LanguageSystem) -> None:
        """Load code and kernels now, and not while one of the endpoint's slots is held."""
        importlib.import_module(system.import_name)
        case_summary(self.case, task.runnable_request, ())

    def _play(self, task: Task, play: Play, claim: Claim | None = None) -> Attempt:
        # A system that reads its solves' results must not see that another task had the same one.
        shares = self._system and self._system.replays
        solver = self._shared_solver if shares else Solver(self.case, self.job.solver)
        session = ResumableSession(self.case, task.runnable_request, solver)
        core = partial(slot, run_folder(self._results) / "solves", self._permit.solve_slots)
        call = episode.recording_call(session, claim, core, self.solver_digest)
        failure = episode.failure_of(partial(play, call))
        attempt = session.attempt(task.family, self._seed, *failure)
        attempt = attempt.replace(solver_digest=episode.solvers_of(claim, self.solver_digest))
        if claim:
            # With no planner's digest, a system that replays has its copy planned anew.
            is_ours = attempt.solver_digest == self.solver_digest
            episode.append_result(claim, attempt, self._planner_digest if is_ours else "")
        return attempt

    def _copy(self, task: Task, entry: Entry) -> Attempt:
        events = entry.events()
        if changes := changed_terms(events[0]["subject"], self._subject(task)):
            raise InputError(f"{entry.path}: cannot be scored, because its {'; '.join(changes)}")
        planned_by = (episode.result_event(events) or {}).get("planner_digest")
        if self._system and self._system.replays and planned_by != self._planner_digest:
            replay = partial(episode.run_language_system, self._system, chat=StoredChat(events))
            attempt = self._play(task, replay)
        else:
            blank = Attempt(
                family=task.family,
                replicate=self._seed,
                request_checksum=checksum(task.request),
                solver_digest=events[0]["facts"]["solver_digest"],
            )
            attempt = episode.stored_attempt(events, blank)
        return episode.with_conversation(attempt, events)
