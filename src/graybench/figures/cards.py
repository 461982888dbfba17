"""The boxes and arrows of a diagram."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from graybench.figures import style
from graybench.figures.page import LINE_IN, SMALL_PT, Page, wrap

_PAD_IN = 0.06
_SMALL_LINE_IN = 0.106
_DOT_STEP_IN, _MAX_DOTS = 0.074, 340
PLAIN = "#F2F2F2", style.GREY  # a card's fill and edge
EMPHASIS = "#DDEEF9", style.BLUE
AMBER = "#FCEFD3", style.ORANGE
MINT = "#D9F0E9", style.GREEN


class Card(NamedTuple):
    title: str
    lines: Sequence[str]
    colours: tuple[str, str] = PLAIN
    dots: int = 0
    """One for each patient, below the text."""

    def _dot_places(self, width: float) -> list[tuple[float, float]]:
        per_line = int((width - 2 * _PAD_IN) / _DOT_STEP_IN) // 10 * 10
        places = (divmod(dot, per_line) for dot in range(self.dots * (self.dots <= _MAX_DOTS)))
        return [((x + 0.35) * _DOT_STEP_IN, (y + 0.8) * _DOT_STEP_IN) for y, x in places]

    def height_in(self, width: float) -> float:
        inner = width - 2 * _PAD_IN
        body = sum(len(wrap(line, inner, SMALL_PT)) for line in self.lines)
        title = len(wrap(self.title, inner, weight="bold"))
        dots = max((y + 0.03 for _, y in self._dot_places(width)), default=0)
        return 2 * _PAD_IN + LINE_IN * title + 0.02 + _SMALL_LINE_IN * body + dots

    def draw(self, page: Page, left: float, top: float, width: float, height: float) -> None:
        fill, edge = self.colours
        page.box(left, top, width, height, facecolor=fill, edgecolor=edge, linewidth=0.7)
        places = self._dot_places(width)
        left, width = left + _PAD_IN, width - 2 * _PAD_IN
        y = page.paragraph(left, top + _PAD_IN, width, self.title, weight="bold") + 0.02
        for line in self.lines:
            y = page.paragraph(left, y, width, line, size=SMALL_PT)
        dots = Line2D([left + x for x, _ in places], [y + down for _, down in places], color=edge)
        dots.set(transform=page.inches, linestyle="", marker="o", markersize=3.6, mew=0)
        page.figure.add_artist(dots)


def draw_arrow(page: Page, start: tuple[float, float], end: tuple[float, float]) -> None:
    arrow = FancyArrowPatch(start, end, arrowstyle="-|>", mutation_scale=6, shrinkA=0, shrinkB=0)
    arrow.set(transform=page.inches, color=style.DARK_GREY, linewidth=0.6)
    page.figure.add_artist(arrow)
