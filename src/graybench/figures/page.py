"""A figure laid out in inches from its top left corner, as tall as its content turns out to be."""

from functools import cache
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, BboxTransformTo, ScaledTranslation

from graybench.figures import style

TEXT_PT, SMALL_PT, TITLE_PT = 7.0, 6.3, 8.0
LINE_IN = 0.118  # from one line of text to the next
LEFT_IN, RIGHT_IN = 0.04, style.PAGE_WIDTH_IN - 0.04


@cache
def text_width_in(text: str, size: float = TEXT_PT, weight: str = "normal") -> float:
    font = FontProperties(size=size, weight=weight)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 72


def wrap(text: str, width_in: float, size: float = TEXT_PT, weight: str = "normal") -> list[str]:
    """Break by measured width: at spaces, else after a mark inside a word, else anywhere."""
    lines = []
    while text:
        end, used_in = 1, text_width_in(text[0], size, weight)
        while end < len(text):
            used_in += _advance_in(text[end], size, weight)
            if used_in > width_in:
                after_mark = max(text.rfind(mark, 1, end) for mark in "_-/.") + 1
                end = max(text.rfind(" ", 1, end + 1), 0) or after_mark or end
                break
            end += 1
        lines.append(text[:end])
        text = text[end:].lstrip(" ")
    return lines


def _advance_in(character: str, size: float, weight: str) -> float:
    return text_width_in(f"|{character}|", size, weight) - text_width_in("||", size, weight)


class Page:
    def __init__(self) -> None:
        self.figure = style.new_figure(height_in=1, constrained=False)
        corner = ScaledTranslation(0, 1, BboxTransformTo(self.figure.bbox))
        self.inches = Affine2D().scale(1, -1) + self.figure.dpi_scale_trans + corner
        self._boxes: dict[Axes, tuple[float, float, float, float]] = {}

    def axes(self, left: float, top: float, width: float, height: float) -> Axes:
        """Its y coordinate is the page's, so that rows line up across panels."""
        axes = self.figure.add_axes((0, 0, 1, 1), yticks=[], ylim=(top + height, top))
        axes.spines.left.set_visible(False)
        axes.tick_params(labelsize=SMALL_PT, length=2.2, pad=1.8)
        axes.patch.set_visible(False)
        self._boxes[axes] = left, top, width, height
        return axes

    def text(self, x: float, y: float, text: str, **options: Any) -> None:
        """`y` is the middle of the text."""
        usual: dict[str, Any] = {"size": TEXT_PT, "va": "center_baseline", "color": style.INK}
        self.figure.text(x, y, text, transform=self.inches, **usual | options)

    def paragraph(self, x: float, top: float, width: float, text: str, **options: Any) -> float:
        """Returns where it ends."""
        size = options.get("size", TEXT_PT)
        for line in wrap(text, width, size, options.get("weight", "normal")):
            pitch = LINE_IN * size / TEXT_PT
            self.text(x, top + pitch / 2, line, **options)
            top += pitch
        return top

    def title(self, x: float, y: float, letter: str, title: str) -> None:
        self.text(x, y, f"({letter}) {title}", size=TITLE_PT, weight="bold")

    def box(self, left: float, top: float, width: float, height: float, **options: Any) -> None:
        self.figure.add_artist(
            Rectangle((left, top), width, height, transform=self.inches, **options)
        )

    def rule(self, left: float, right: float, y: float, colour: str = style.GREY) -> None:
        line = Line2D([left, right], [y, y], transform=self.inches, color=colour, linewidth=0.6)
        self.figure.add_artist(line)

    def finish(self, top: float, note: str, warning: str = "") -> Figure:
        """Print the footnotes from `top` down, and cut the page below them."""
        width = RIGHT_IN - LEFT_IN
        top = self.paragraph(LEFT_IN, top, width, warning, size=SMALL_PT, weight="bold")
        top = self.paragraph(LEFT_IN, top, width, note, size=SMALL_PT, color=style.DARK_GREY)
        page_width, page_height = style.PAGE_WIDTH_IN, top + 0.05
        self.figure.set_size_inches(page_width, page_height)
        for axes, (left, top, width, height) in self._boxes.items():
            bottom = 1 - (top + height) / page_height
            axes.set_position((left / page_width, bottom, width / page_width, height / page_height))
        return self.figure
