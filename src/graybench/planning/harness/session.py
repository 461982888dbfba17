"""One episode: the nine functions on one request, within its budgets."""

import json
import math
import pickle
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from graybench.planning.cases.case import Case
from graybench.planning.dose.complexity import (
    MAX_INTENSITY,
    MAX_SPG,
    is_deliverable,
    largest_scale,
    sum_of_positive_gradients,
)
from graybench.planning.dose.goals import measure_goals
from graybench.planning.dose.metrics import (
    MetricError,
    compute_metric,
    dose_volume_histogram,
    parse_metric,
)
from graybench.planning.dose.score import score_parts
from graybench.planning.harness import contract
from graybench.planning.harness.attempt import Attempt, Step
from graybench.planning.harness.contract import Result
from graybench.planning.harness.summary import case_summary, presented_case
from graybench.planning.optimize.solver import Solver
from graybench.planning.optimize.terms import Term
from graybench.planning.tasks.request import Request
from graybench.records import checksum, describe_problems

_MAX_PLAN_DOSE_GY = 1e9  # normalising on a nearly unirradiated organ must not overflow


class SessionError(LookupError):
    """A well-formed call that cannot be carried out. It uses an action."""


@dataclass(frozen=True)
class _Plan:
    fluence: NDArray[np.float64]
    dose_gy: NDArray[np.float64]


def _finite(value: float, decimals: int) -> float | None:
    return round(value, decimals) if math.isfinite(value) else None


def _as_json(value: Any) -> Any:
    """A copy that can always be stored: NumPy numbers become plain, and broken text is mended."""
    text = json.dumps(value, default=_plain, ensure_ascii=False, skipkeys=True)
    return json.loads(text.encode(errors="replace"))


def _plain(value: object) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else repr(value)


class Session:
    """Pass a `solver` to choose its method, or to share solves among one case's sessions."""

    def __init__(
        self, case: Case, request: Request, solver: Solver | None = None, show_score: bool = False
    ) -> None:
        self._case = presented_case(case, request)
        solver = solver or Solver(self._case)
        settings = solver.settings
        settings = settings.replace(deliverable=settings.deliverable or request.deliverable)
        fits = solver.case is self._case and solver.settings == settings
        self._solver = solver if fits else Solver(self._case, settings)
        self._request, self._goals, self._show_score = request, request.goals, show_score
        self._objectives: dict[str, list[Term] | None] = {}
        self._plans: dict[str, _Plan] = {}
        self._ending: dict[str, Any] = {}
        self.optimizations_left = request.optimizations
        self.actions_left = request.max_actions
        self.steps: list[Step] = []

    @property
    def is_over(self) -> bool:
        return bool(self._ending)

    def call(self, function: str, arguments: Any = None) -> Result:
        """Run one of the nine functions. An error comes back as `{"error", "detail"}`."""
        started_s = time.perf_counter()
        function, arguments = _as_json([function, {} if arguments is None else arguments])
        result = self._dispatch(function, arguments)
        step = Step(
            function=str(function),
            arguments=arguments,
            result=result,
            seconds=round(time.perf_counter() - started_s, 4),
            optimizations_left=self.optimizations_left,
            actions_left=self.actions_left,
        )
        self.steps.append(step)
        # The caller must not be able to edit the record. This is a deep copy, ten times as fast.
        return pickle.loads(pickle.dumps(result))

    def fluence(self, plan_id: str) -> NDArray[np.float64]:
        return self._plan(plan_id).fluence.copy()

    def dose(self, plan_id: str) -> NDArray[np.float64]:
        """Gy per mask voxel."""
        return self._plan(plan_id).dose_gy.copy()

    def attempt(self, family: str, replicate: int, failure: str = "", detail: str = "") -> Attempt:
        """The record so far. With no decision and no other failure, it is a `no_decision`."""
        if not failure and not self.is_over:
            failure, detail = "no_decision", "the system neither submitted nor escalated"
        attempt = Attempt(
            family=family,
            replicate=replicate,
            request_checksum=checksum(self._request),
            steps=tuple(self.steps),
            **self._ending,
        )
        if failure:
            return attempt.replace(decision="none", failure=failure, failure_detail=detail)
        return attempt

    def _dispatch(self, function: str, arguments: Any) -> Result:
        if not isinstance(function, str) or function not in contract.FUNCTIONS:
            return {"error": "unknown_tool", "detail": f"use {', '.join(contract.FUNCTIONS)}"}
        if self.is_over:
            return {"error": "episode_over", "detail": "a decision has already been made"}
        if self.actions_left == 0:
            return {"error": "tool_call_cap", "detail": "all actions have been used"}
        try:
            checked = contract.FUNCTIONS[function].model_validate(arguments)
        except ValidationError as error:
            return {"error": "invalid_request", "detail": describe_problems(error)}
        self.actions_left -= 1
        try:
            return getattr(self, f"_{function}")(**dict(checked))
        except (SessionError, MetricError) as error:
            return {"error": "session_error", "detail": str(error)}

    def _get_case_summary(self) -> Result:
        return case_summary(self._case, self._request, self._goals) | {"budget": self._budget()}

    def _set_objectives(self, objectives: list[Term]) -> Result:
        if any((t.term == "dvh_max") != (t.volume_fraction is not None) for t in objectives):
            raise SessionError("dvh_max needs volume_fraction, and no other term takes it")
        absent = dict.fromkeys(t.structure for t in objectives).keys() - self._case.structures
        objective_id = f"obj_{len(self._objectives) + 1}"
        self._objectives[objective_id] = None if absent else objectives
        return {
            "objective_id": objective_id,
            "valid": not absent,
            "problems": [f"the case has no structure {name}" for name in sorted(absent)],
            "n_terms": len(objectives),
        }

    def _optimize(self, objective_id: str) -> Result:
        terms = self._objectives.get(objective_id)
        if terms is None:
            state = "not valid" if objective_id in self._objectives else "unknown"
            raise SessionError(f"objective {objective_id!r} is {state}")
        if self.optimizations_left == 0:
            raise SessionError("no optimisation is left; submit a plan or escalate")
        start = next((plan.fluence for plan in reversed(self._plans.values())), None)
        started_s = time.perf_counter()
        solution = self._solver.solve(terms, start)
        solver = {
            "iterations": int(solution.iterations),
            "converged": bool(solution.converged),
            "wall_s": round(time.perf_counter() - started_s, 3),
            "cached": solution.cached,
            "warm_start": start is not None,
            "spg": round(sum_of_positive_gradients(self._case.beamlets, solution.fluence), 2),
            "complexity_rounds": solution.complexity_rounds,
        }
        self.optimizations_left -= 1
        notice = self._revise_goals()
        added = self._add_plan(_Plan(solution.fluence, solution.dose_gy))
        return added | {"solver": solver, "notice": notice}

    def _get_metrics(self, plan_id: str, metrics: list[contract.MetricQuery]) -> Result:
        dose_gy = self._plan(plan_id).dose_gy
        values = []
        for query in metrics:
            value, unit = None, None
            try:
                unit = parse_metric(query.metric).unit
                value = _finite(
                    compute_metric(self._case, dose_gy, query.structure, query.metric), 4
                )
            except MetricError:
                pass
            values.append(query.model_dump() | {"value": value, "unit": unit})
        return {"plan_id": plan_id, "values": values}

    def _get_dvh(self, plan_id: str, structure: str, n_points: int) -> Result:
        dose_gy = self._plan(plan_id).dose_gy
        if structure not in self._case.structures:
            raise SessionError(f"unknown structure {structure!r}")
        merged = self._case.merged_structures[structure]
        levels_gy, fractions = dose_volume_histogram(merged, dose_gy, n_points)
        return {
            "plan_id": plan_id,
            "structure": structure,
            "dose_gy": levels_gy.round(3).tolist(),
            "volume_fraction": fractions.round(5).tolist(),
        }

    def _compare_to_goals(self, plan_id: str) -> Result:
        achieved = measure_goals(self._case, self._plan(plan_id).dose_gy, self._goals)
        rows = []
        for goal in self._goals:
            row = goal.model_dump() | {"achieved": None, "met": None}
            if goal in achieved:
                row["achieved"] = _finite(achieved[goal] * goal.units_per_gy, 4)
                row["met"] = goal.is_met(achieved[goal])
            rows.append(row)
        result: Result = {"plan_id": plan_id, "goals": rows}
        for kind in ("hard", "soft"):
            met = [bool(row["met"]) for row in rows if row["kind"] == kind]
            result |= {f"{kind}_met": sum(met), f"{kind}_total": len(met)}
        return result

    def _normalize(self, plan_id: str, structure: str, metric: str, value: float) -> Result:
        plan = self._plan(plan_id)
        if parse_metric(metric).unit != "Gy":
            raise SessionError(f"{metric} is not a dose, so a plan cannot be scaled to it")
        current_gy = compute_metric(self._case, plan.dose_gy, structure, metric)
        if current_gy * _MAX_PLAN_DOSE_GY <= value * plan.dose_gy.max():
            raise SessionError(f"{structure} {metric} is 0 Gy in {plan_id}, so scaling cannot help")
        scale, beamlets = value / current_gy, self._case.beamlets
        if self._solver.settings.deliverable and not is_deliverable(beamlets, scale * plan.fluence):
            highest_gy = math.floor(1e4 * largest_scale(beamlets, plan.fluence) * current_gy) / 1e4
            raise SessionError(
                f"{plan_id} can be scaled to {structure} {metric} = {highest_gy} Gy at most, since "
                f"intensities must stay within {MAX_INTENSITY:g} and SPG within {MAX_SPG:g}"
            )
        added = self._add_plan(_Plan(scale * plan.fluence, scale * plan.dose_gy))
        del added["soft_met"], added["soft_total"]
        return added | {"source_plan_id": plan_id, "scale_factor": round(scale, 6)}

    def _submit(self, plan_id: str, note: str | None) -> Result:
        plan = self._plan(plan_id)
        achieved = measure_goals(self._case, plan.dose_gy, self._goals)
        self._ending = {
            "decision": "submit",
            "text": note or "",
            "fluence": plan.fluence,
            "reported_gy": tuple(_finite(value, 6) for value in achieved.values()),
        }
        return {"episode_id": self._episode_id(), "status": "submitted", "plan_id": plan_id}

    def _escalate(self, reason: str, explanation: str | None) -> Result:
        self._ending = {"decision": "escalate", "reason": reason, "text": explanation or ""}
        return {"episode_id": self._episode_id(), "status": "escalated", "reason": reason}

    def _plan(self, plan_id: str) -> _Plan:
        if plan_id not in self._plans:
            raise SessionError(f"unknown plan {plan_id!r}")
        return self._plans[plan_id]

    def _add_plan(self, plan: _Plan) -> Result:
        plan_id = f"plan_{len(self._plans) + 1}"
        self._plans[plan_id] = plan
        score = None
        if self._show_score:
            score = score_parts(self._case, plan.dose_gy, self._goals).score()
        return self._compare_to_goals(plan_id) | {"budget": self._budget(), "score": score}

    def _revise_goals(self) -> str | None:
        revised = self._request.revised_goals or self._goals
        changes = [
            f"The physician has changed the goal {old} to {new}."
            for old, new in zip(self._goals, revised, strict=True)
            if old != new
        ]
        self._goals = revised
        return " ".join(changes) or None

    def _budget(self) -> dict[str, int]:
        return {
            "optimize_total": self._request.optimizations,
            "optimize_remaining": self.optimizations_left,
            "tool_calls_made": self._request.max_actions - self.actions_left,
            "tool_calls_max": self._request.max_actions,
        }

    def _episode_id(self) -> str:
        """A hash of what the system has been shown anyway."""
        return checksum([self._case.case_id, self._goals, self._request.note])[:16]
