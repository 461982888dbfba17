import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_hex
from matplotlib.text import Text

from graybench.figures import style
from graybench.figures.page import Page, text_width_in, wrap
from graybench.planning.figures.figure1 import draw_figure1
from graybench.planning.figures.figure2 import draw_figure2
from graybench.planning.figures.figure3 import draw_figure3
from graybench.planning.manuscript.study import Arm
from tests.manuscript import studies
from tests.manuscript.studies import UNSTARTED, Invented
from tests.support.figures import faults, words

FIGURES = (draw_figure1, draw_figure2, draw_figure3)


def row_of(figure, label):
    """What is printed level with the first row of this label, from left to right."""
    level = next(text for text in figure.texts if text.get_text() == label).get_position()[1]
    row = sorted(
        (t for t in figure.texts if abs(t.get_position()[1] - level) < 0.07), key=Text.get_position
    )
    return [text.get_text() for text in row if text.get_text() != label]


def test_the_check_finds_touching_and_clipped_labels():
    page = Page()
    page.text(1, 0.2, "first")
    page.text(1.1, 0.25, "second")
    page.text(7, 0.5, "clipped")
    assert faults(page.finish(1, "")) == ["clipped", ("first", "second")]


@pytest.mark.parametrize("draw", FIGURES)
def test_labels_are_clear_with_the_papers_arms(draw, developed):
    figure = draw(developed)
    assert faults(figure) == []
    assert figure.get_size_inches()[1] < 7
    assert "generated phantoms" in words(figure)
    assert "artial" not in words(figure)


@pytest.mark.parametrize("draw", FIGURES)
def test_labels_are_clear_with_fourteen_long_names_and_a_partial_result_says_so(draw, crowded):
    figure = draw(crowded)
    assert faults(figure) == []
    assert "Partial result" in words(figure)
    assert "Not started, and so not shown: never_started." in words(figure)
    assert words(figure).count("never_started") == 1


def nothing_started(*_):
    return UNSTARTED


SMALL = {
    "one arm, no overlap or control": studies.lonely(),
    "one of each task": Invented(patients=1, overlaps=1, caps=1, controls=1),
    "only a baseline": Invented([Arm("always_submit")], 3, 2, 0, 3),
    "cells too narrow for numbers": Invented([Arm("agent", "terra")], 26, 26, 1, 0),
    "nothing started": Invented([Arm("agent", "terra")], 2, 1, 1, 1, play=nothing_started),
}


@pytest.mark.parametrize("name", SMALL)
def test_labels_are_clear_with_little_to_show(name):
    study = SMALL[name].study()
    assert [faults(draw(study)) for draw in FIGURES] == [[], [], []]


def test_figure1_gives_the_runs_own_counts_and_keeps_text_inside_its_cards():
    figure = draw_figure1(studies.split().study())
    assert faults(figure) == []
    for count in ("10 patients", "60 patients", "4 runs, 2 patients", "29 of 30", "94 scored"):
        assert count in words(figure)
    assert "SAGE-like" in words(figure)
    cards = [card.get_window_extent() for card in figure.artists if hasattr(card, "get_height")]
    assert len(cards) == 13
    for text in figure.texts:
        box = text.get_window_extent()
        assert all(card.count_contains(box.corners()) in (0, 4) for card in cards), text


def test_figure2_prints_and_draws_the_accuracies(developed):
    figure = draw_figure2(developed)
    # One of 30 patients loses one of its four tasks: 1 - 1/120.
    assert row_of(figure, "Arithmetic") == ["99.2", "100", "100", "90", "100"]
    assert row_of(figure, "Controller") == ["60.0", "100", "0", "0", "100"]
    bars = figure.axes[0].patches
    assert [bar.get_width() for bar in bars[:2]] == pytest.approx([60, 100 - 100 / 120])
    assert [bool(bar.get_hatch()) for bar in bars] == [False] * 4 + [True] * 2 + [False] * 2
    assert {to_hex(bar.get_facecolor()) for bar in bars[-2:]} == {"#bbbbbb"}
    # Six patients differ, each by 1/8, and all the same way: 6/240, and p = 2/64.
    assert "+2.5 (95% CI" in row_of(figure, "Terra")[0]
    assert row_of(figure, "Terra")[0].endswith("p = 0.031")


def test_figure2_has_no_contrast_without_both_language_systems():
    assert "contrast" not in words(draw_figure2(SMALL["cells too narrow for numbers"].study()))


def test_unstarted_attempts_never_read_as_a_wrong_decision():
    def play(arm, family, number, replicate):
        return UNSTARTED if family == "overlap" and number != 3 else studies.escalate()

    study = Invented([Arm("agent", "terra")], 3, 2, 3, 3, play=play).study()
    label = "Full agent (Terra)\N{NO-BREAK SPACE}†"
    assert row_of(draw_figure2(study), label)[1:] == ["100", "100", "unstarted", "0"]
    assert "0" not in [text.get_text() for text in draw_figure3(study).texts]


def test_figure3_counts_endings_and_sorts_tasks_by_margin(developed):
    figure = draw_figure3(developed)
    assert row_of(figure, "Arithmetic") == ["19/25", "9/10"]
    assert row_of(figure, "Controller at 2,000 reference") == ["19/25", "run on controls only"]
    margins = [int(label.get_text()) for label in figure.axes[2].get_xticklabels()]
    assert margins == sorted(studies.MARGINS)
    arithmetic = figure.axes[2].collections[1].get_array().ravel()
    assert arithmetic.tolist() == [0] + [1] * 9
    for axes in figure.axes[:2]:
        shares = pd.Series([bar.get_width() for bar in axes.patches])
        totals = shares.groupby([bar.get_y() for bar in axes.patches]).sum()
        assert totals.tolist() == pytest.approx([100] * len(totals))


def test_files_are_the_same_every_time_and_embed_their_fonts(tmp_path):
    study = studies.lonely().study()
    for name in "ab":
        style.save_figure(draw_figure2(study), tmp_path / name)
    assert (tmp_path / "a.pdf").read_bytes() == (tmp_path / "b.pdf").read_bytes()
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()
    assert b"/FontFile2" in (tmp_path / "a.pdf").read_bytes()


@given(st.text("Wil _-/$", max_size=80), st.floats(0.3, 2))
def test_wrapping_loses_nothing_and_keeps_to_its_width(text, width_in):
    lines = wrap(text, width_in)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(text_width_in(line.strip()) <= width_in + 0.02 for line in lines)
