"""The five parts of the environment, with this study's own cohort, mediator and judge."""

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from graybench.consult.environment.reward import INCOMPLETE_PENALTY, PARSE_PENALTY
from graybench.consult.outcomes.names import TRACKS
from graybench.consult.outcomes.results import Results
from graybench.figures import style
from graybench.figures.cards import AMBER, EMPHASIS, MINT, Card, draw_arrow
from graybench.figures.page import LEFT_IN, RIGHT_IN, SMALL_PT, Page
from graybench.printing import counted, one_line

_GAP_IN, _ROW_GAP_IN = 0.72, 0.42
_WIDTH_IN = (RIGHT_IN - LEFT_IN - 2 * _GAP_IN) / 3
_MINUS = "\N{MINUS SIGN}"


def _cards(results: Results) -> list[list[Card]]:
    """Two rows of three."""
    summary, design = results.summary, results.design
    sizes = results["cohort_make_up"].query("characteristic == 'patients'")
    tracks = [
        f"{TRACKS[row.track]}: {row.train:,} / {row.validation:,} / {row.test:,}"
        for row in sizes[sizes.track.isin(results.tracks)].itertuples()
    ]
    agent = [
        "Sees one line about the patient.",
        f"Has {counted(design.max_turns, 'turn')} to reason, query the record and recommend a "
        "first-line treatment.",
    ]
    parser = [
        "Reads a response as queries, a recommendation or neither.",
        "Rejects a query that asks for an opinion and not for a recorded fact.",
    ]
    mediator = ["Answers each query with the one nearest field of the record."]
    reward = [
        "The sum of the three scores / 15",
        f"{_MINUS} {PARSE_PENALTY} for a parser error",
        f"{_MINUS} {INCOMPLETE_PENALTY} for no recommendation",
        "GRPO ranks rollouts by the total, and GDPO by each part.",
    ]
    judge = ["Scores information, regimen and reasoning from 0 to 5."]
    patient = ["Hides the record and the reference.", f"Cohort: {summary.source}"]
    patient += ["Train / validation / test patients:", *tracks]
    return [
        [
            Card("1  Agent", agent, EMPHASIS),
            Card("2  Parser", parser),
            Card("3  Mediator", [*mediator, f"Model: {one_line(summary.mediator, 90)}"]),
        ],
        [
            Card("Reward", reward, MINT),
            Card("5  Judge", [*judge, f"Here: {one_line(summary.judge, 120)}"]),
            Card("4  Patient environment", patient, AMBER),
        ],
    ]


def draw_diagram(results: Results) -> Figure:
    page, top = Page(), 0.36
    lefts = [LEFT_IN + place * (_WIDTH_IN + _GAP_IN) for place in range(3)]
    spans = []
    for row in _cards(results):
        height = max(card.height_in(_WIDTH_IN) for card in row)
        for card, left in zip(row, lefts, strict=True):
            card.draw(page, left, top, _WIDTH_IN, height)
        spans.append((top, top + height))
        top += height + _ROW_GAP_IN
    upper, lower = spans
    centres = [left + _WIDTH_IN / 2 for left in lefts]

    def across(gap: int, span: tuple[float, float], words: str, way: int) -> None:
        y, ends = sum(span) / 2, [lefts[gap] + _WIDTH_IN, lefts[gap + 1]][::way]
        draw_arrow(page, (ends[0], y), (ends[1], y))
        page.text(sum(ends) / 2, y - 0.09, words, size=SMALL_PT, ha="center")

    def between(column: int, words: str, way: int) -> None:
        x, ends = centres[column], [upper[1], lower[0]][::way]
        draw_arrow(page, (x, ends[0]), (x, ends[1]))
        page.text(x + 0.06, sum(ends) / 2, words, size=SMALL_PT)

    across(0, upper, "Response", 1)
    across(1, upper, "Queries", 1)
    across(0, lower, "Three scores", -1)
    across(1, lower, "Reference", -1)
    between(0, "Update, when training", -1)
    between(1, "Whole episode, once it ends", 1)
    between(2, "Record", -1)
    loop = upper[0] - 0.16
    xs, ys = [centres[2], centres[2], centres[0]], [upper[0], loop, loop]
    page.figure.add_artist(Line2D(xs, ys, transform=page.inches, color=style.DARK_GREY, lw=0.6))
    draw_arrow(page, (centres[0], loop), (centres[0], upper[0]))
    page.text(centres[1], loop - 0.09, "Retrieved fields and values", size=SMALL_PT, ha="center")
    return page.finish(lower[1] + 0.12, f"Only the agent is ever trained. {results.provenance}")
