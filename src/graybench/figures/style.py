"""One look for every figure: print size, embedded fonts and the Okabe-Ito palette."""

from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from graybench.files import replacing

PAGE_WIDTH_IN = 7.1
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PURPLE, YELLOW = "#56B4E9", "#CC79A7", "#F0E442"
INK, DARK_GREY, GREY, LIGHT_GREY = "#1A1A1A", "#4D4D4D", "#999999", "#DDDDDD"


def new_figure(
    height_in: float, width_in: float = PAGE_WIDTH_IN, *, constrained: bool = True
) -> Figure:
    """A figure with a layout engine is drawn twice for each file."""
    matplotlib.rcParams.update(
        {
            "font.size": 7.5,
            "axes.titlesize": 8,
            "axes.linewidth": 0.6,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.axisbelow": True,
            "xtick.major.width": 0.6,
            "ytick.major.width": 0.6,
            "legend.frameon": False,
            "hatch.linewidth": 0.6,
            "pdf.fonttype": 42,  # journals refuse Type 3 fonts
            "text.parse_math": False,  # a user's label may hold dollar signs
        }
    )
    return Figure(figsize=(width_in, height_in), layout="constrained" if constrained else None)


def title_panel(axes: Axes, letter: str, title: str) -> None:
    axes.set_title(f"({letter}) {title}", loc="left", fontweight="bold")


def save_figure(figure: Figure, stem: Path | str) -> None:
    """Write a vector PDF and a 300 dpi PNG. `stem` may be the path of either."""
    with replacing(Path(stem).with_suffix(".pdf")) as scratch:
        figure.savefig(scratch, metadata={"CreationDate": None})
    with replacing(Path(stem).with_suffix(".png")) as scratch:
        figure.savefig(scratch, dpi=300)
