"""The rule-based judge's regimen axis. No oncologist has checked these rules."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from graybench.consult.cohort.drugs import ANTIBODIES, FLUOROPYRIMIDINES
from graybench.consult.cohort.regimens import Regimen, read_options


class Standard(NamedTuple):
    preferred: Sequence[Regimen]
    acceptable: Sequence[Regimen]
    harm: Callable[[Regimen], str | None]


def score_regimen(recommendation: str | None, standard: Standard) -> tuple[int, str]:
    """A list of treatments gets the score of its worst, so that hedging never gains."""
    if recommendation is None:
        return 0, "No recommendation."
    if not (options := read_options(recommendation)):
        return 0, "The recommendation names no treatment."
    score, finding, worst = min((*_grade(option, standard), option.name) for option in options)
    of_several = f", the worst of {len(options)} options" * (len(options) > 1)
    reference = " or ".join(regimen.name for regimen in standard.preferred)
    return score, f"Recommended {worst}{of_several}: {finding}. Reference: {reference}."


def _grade(regimen: Regimen, standard: Standard) -> tuple[int, str]:
    right = [*standard.preferred, *standard.acceptable]
    if regimen in standard.preferred:
        return 5, "matches"
    if regimen in standard.acceptable:
        return 4, "acceptable"
    if any(_core(regimen) == _core(other) for other in right):
        return 4, "equivalent"
    if harm := standard.harm(regimen):
        return 0, f"harmful ({harm})"
    if regimen.backbone and any(
        _core(regimen) - ANTIBODIES == _core(other) - ANTIBODIES for other in right
    ):
        return 3, "the right backbone, with an antibody missing or extra"
    if regimen.backbone and any(other.backbone for other in right):
        return 2, "other chemotherapy"
    return 1, "the wrong class of treatment"


def _core(regimen: Regimen) -> frozenset[str]:
    """The drugs, with either fluoropyrimidine standing for the other."""
    return regimen.drugs | FLUOROPYRIMIDINES if regimen.drugs & FLUOROPYRIMIDINES else regimen.drugs
