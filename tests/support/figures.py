"""What a figure prints, and whether it can be read."""

from itertools import combinations

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text


def printed(figure):
    return [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]


def words(figure):
    return " ".join(text.get_text() for text in figure.texts)


def faults(figure):
    """Labels that leave the page, or that touch each other."""
    figure.set_dpi(300)
    canvas = FigureCanvasAgg(figure)
    figure.draw_without_rendering()
    boxes = [(t.get_text(), t.get_window_extent(canvas.get_renderer())) for t in printed(figure)]
    page = figure.bbox
    found = [
        text for text, box in boxes if not (page.contains(*box.min) and page.contains(*box.max))
    ]
    extents = [(text, box.extents.tolist()) for text, box in boxes]
    for (first, a), (second, b) in combinations(extents, 2):
        if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]:
            found.append((first, second))
    return found
