"""One labelled row per arm, shared by the panels that stand side by side."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, groupby
from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes

from graybench.figures import style
from graybench.figures.page import (
    LEFT_IN,
    LINE_IN,
    RIGHT_IN,
    SMALL_PT,
    Page,
    text_width_in,
    wrap,
)
from graybench.planning.manuscript.labels import MAX_LABEL_CHARACTERS
from graybench.planning.manuscript.study import KINDS, Arm, Study, unstarted
from graybench.printing import one_line

BAR_IN = 0.135
ROW_IN = 0.19
OVER_GRID = {"facecolor": "white", "edgecolor": "none", "pad": 0.8}  # a patch behind text
_HEADING_IN = 0.165
_INDENT_IN = 0.07
_LABEL_RANGE_IN = 1.05, 1.5
_HATCHES = ("//////", "\\\\\\\\\\\\", "xxxxx", "||||||", "-----")


class Entry(NamedTuple):
    arm: Arm
    label: str
    attempts: pd.DataFrame


@dataclass(frozen=True)
class Rows:
    entries: Sequence[Entry]
    middles: Sequence[float]
    top: float
    bottom: float

    def __iter__(self) -> Iterator[tuple[Entry, float]]:
        return zip(self.entries, self.middles, strict=True)


def entry_of(study: Study, arm: Arm, attempts: pd.DataFrame, detail: str = "") -> Entry:
    rows = arm.rows(attempts)
    return Entry(
        arm, study.label(arm) + detail + "\N{NO-BREAK SPACE}†" * bool(unstarted(rows)), rows
    )


def label_width_in(labels: Iterable[str]) -> float:
    narrowest, widest = _LABEL_RANGE_IN
    return min(max([narrowest, *(text_width_in(label) + 0.03 for label in labels)]), widest)


def panels_left_in(width_in: float) -> float:
    return LEFT_IN + _INDENT_IN + width_in + 0.1


def label_row(page: Page, top: float, label: str, width_in: float) -> float:
    """Returns the row's height, which grows with the label."""
    padding = ROW_IN - LINE_IN
    bottom = page.paragraph(LEFT_IN + _INDENT_IN, top + padding / 2, width_in, label)
    return bottom + padding / 2 - top


def label_rows(page: Page, top: float, entries: Sequence[Entry], width_in: float) -> Rows:
    """Under a heading for each kind of system; a rule sets the baselines apart."""
    y, middles = top, list[float]()
    for kind, group in groupby(entries, key=lambda entry: entry.arm.kind):
        if kind == KINDS[-1] and middles:
            page.rule(LEFT_IN, RIGHT_IN, y + 0.04)
            y += 0.04
        page.text(LEFT_IN, y + 0.09, kind, size=SMALL_PT, style="italic", color=style.DARK_GREY)
        y += _HEADING_IN
        for entry in group:
            height = label_row(page, y, entry.label, width_in)
            middles.append(y + height / 2)
            y += height
    return Rows(entries, middles, top, max(y + 0.03, top + 2 * ROW_IN))


def percent_axes(page: Page, rows: Rows, left: float, width: float, ticks: Sequence[int]) -> Axes:
    top = rows.top + _HEADING_IN - 0.01
    axes = page.axes(left, top, width, rows.bottom - top)
    axes.set(xlim=(0, 100), xticks=ticks)
    axes.grid(axis="x", color=style.LIGHT_GREY, linewidth=0.4, clip_on=False)
    return axes


def remark(page: Page, left: float, width: float, y: float, text: str) -> None:
    """Say why there is no bar."""
    lines = wrap(text, width - 0.04, SMALL_PT)
    look = {"size": SMALL_PT, "style": "italic", "color": style.DARK_GREY, "bbox": OVER_GRID}
    page.text(left + 0.04, y, "\n".join(lines), **look)


def hatches(study: Study, entries: Iterable[Entry]) -> dict[str, str]:
    """By model alias: none for scripts and for the first model shown."""
    shown = {entry.arm.model for entry in entries}
    models = [alias for alias in study.models if alias in shown]
    return dict.fromkeys(["", *models[:1]], "") | dict(zip(models[1:], cycle(_HATCHES)))


def models_note(study: Study, entries: Iterable[Entry]) -> str:
    patterns = hatches(study, entries)
    described = [
        f"{model.label} is {one_line(model.name, MAX_LABEL_CHARACTERS)} "
        f"({'hatched' if patterns[alias] else 'solid'})"
        for alias, model in study.models.items()
        if alias in patterns
    ]
    return f" Models: {'; '.join(described)}." if described else ""


def partial_warning(study: Study, attempts: pd.DataFrame, entries: Iterable[Entry]) -> str:
    marked = any(unstarted(entry.attempts) for entry in entries)
    return study.partial_note(attempts) + " † Has unstarted attempts, which score 0." * marked
