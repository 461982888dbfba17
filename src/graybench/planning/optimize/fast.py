"""The default method: where it starts, and when it stops. `iterates.py` takes its steps."""

import numpy as np

from graybench.planning.optimize.deliverable import Limits
from graybench.planning.optimize.influence import Vector, dot
from graybench.planning.optimize.iterates import Iterates
from graybench.planning.optimize.objective import NEGLIGIBLE_VALUE, Descent, DoseOf, Objective
from graybench.planning.optimize.tiles import Tiles

# These are shares of the value.
SETTLED_GAIN = 4e-5  # of one gradient step; from twice that, `reference` may go on to gain 0.2%
TOLERANCE = 3.6e-4, 1.1e-4  # on the change between reviews, at priorities 1 and 1000
CONVERGED_CHANGE = 1e-3  # between reviews

IMPATIENT_AGE = 24  # from then on, steps must gain more and more to be worth taking
AGE_PER_RISE = 4  # steps that raised the value do not count
MAX_REVIEWS = 130

# dvh_max has many local minima. The better ones come from exempting a few voxels more at each
# review, up to too many, and then taking back those that are easiest to spare.
EXEMPT_SCALES = 0, 0.3, 0.5, 0.7, 0.8, 0.9, 1, 1.2, 1.4, 1.2, 1.1, 1.05


def minimise_fast(
    objective: Objective, tiles: Tiles, start: Vector, dose_of: DoseOf, limits: Limits | None = None
) -> Descent:
    intensity = _flat_intensity(objective)
    if not intensity:  # nothing asks for dose
        return Descent(np.zeros_like(start), 0, converged=True)
    if start.max() < intensity / 3 or start.mean() > 3 * intensity:
        return _from_flat(objective, tiles, intensity, limits)

    start = limits.project(start) if limits else start
    value, parts = objective.refresh(start, dose_of)[0], objective.slopes_by_term()
    pulls = np.array([*(tiles.back_project(*p) for p in parts), objective.smoothness_gradient])
    gradient = pulls.sum(axis=0)
    step = np.minimum(start, 8 / objective.flat_curvature() * gradient)  # as reference's first
    if dot(gradient, step) <= SETTLED_GAIN * value + NEGLIGIBLE_VALUE:
        return Descent(start, 0, converged=True)
    iterates = Iterates(objective, tiles, start, intensity, limits)
    iterates.guess_slopes(parts, pulls)
    return _descend(iterates, start, value)


def _from_flat(
    objective: Objective, tiles: Tiles, intensity: float, limits: Limits | None
) -> Descent:
    start = np.full(objective.influence.n_beamlets, intensity)
    has_exemptions = any(term.term == "dvh_max" for term in objective.terms)
    objective.exempt_scale = 0
    if limits:
        start = limits.project(start)
        objective.refresh(start)
    else:
        objective.value_at_dose(start, intensity * objective.influence.open_field_gy)
    iterates = Iterates(objective, tiles, start, intensity, limits)
    for scale in EXEMPT_SCALES if has_exemptions else ():
        objective.exempt_scale = scale
        iterates.advance()
    objective.exempt_scale = 1
    return _descend(iterates, *iterates.advance())


def _descend(iterates: Iterates, best: Vector, best_value: float) -> Descent:
    objective, values = iterates.objective, [best_value]
    while iterates.n_reviews < MAX_REVIEWS:
        n_rises = iterates.n_rises
        fluence, value = iterates.advance()
        values.append(value)
        if value < best_value:
            best, best_value = fluence, value
        if len(values) < 3 or iterates.n_rises > n_rises:  # after a rise, finer steps may gain more
            continue
        window = min(4, 2 + iterates.n_rises)  # jitter can pass for a plateau
        change = np.ptp(values[-1 - window :]) / window - NEGLIGIBLE_VALUE
        age = iterates.age - AGE_PER_RISE * iterates.n_rises
        tolerance = iterates.tuned(TOLERANCE) * best_value * max(1, age / IMPATIENT_AGE) ** 3
        if change <= tolerance:
            # A review bets that distant voxels have stayed so. That is checked before the end.
            believed, best_value = best_value, objective.refresh(best)[0]
            missed = best_value - believed - NEGLIGIBLE_VALUE
            if missed <= tolerance:
                converged = max(change, missed) <= CONVERGED_CHANGE * best_value
                return Descent(best, iterates.n_steps, bool(converged))
    return Descent(best, iterates.n_steps, converged=False)


def _flat_intensity(objective: Objective) -> float:
    """The one intensity for all beamlets that best fits the levels that doses must rise to."""
    influence, wanted, given = objective.influence, 0.0, 0.0
    for term in objective.raising_terms:
        (mean,) = influence.rows_of(term.structure, mean=True)
        wanted += term.priority * term.level * influence.open_field_gy[mean]
        given += term.priority * influence.mean_square_gy2(term.structure)
    return wanted / given if given else 0.0
