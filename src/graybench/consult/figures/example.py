"""A real episode, chosen by a rule that cannot flatter, beside another policy's on that patient."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from graybench.consult.cohort.patient import Cohort
from graybench.consult.environment.trajectory import Turn
from graybench.consult.episodes import EpisodeFile, EpisodeRow
from graybench.consult.figures import parts
from graybench.consult.outcomes.episodes import AXES, episode_id
from graybench.consult.outcomes.names import TRACKS
from graybench.consult.outcomes.references import right_answer
from graybench.consult.outcomes.results import Results, fixed
from graybench.figures.cards import AMBER, EMPHASIS, MINT, PLAIN, Card
from graybench.figures.page import LEFT_IN, RIGHT_IN, TITLE_PT, Page
from graybench.printing import counted, one_line

_WIDTH_IN, _GAP_IN, _STEP_IN = RIGHT_IN - LEFT_IN, 0.18, 0.05
_MAX_TURNS, _MAX_QUERIES = 5, 6
_NOTE = (
    "Panel (a) is the episode with the median reward of the policy with the highest mean, which "
    "is a model if any was judged. Any panel (b) is its starting policy, or else the constant "
    "answer, on that patient. Long texts lose their middle; the report has them whole."
)


def choose_episodes(results: Results) -> pd.DataFrame:
    """None, one, or one and its counterpart: the policy's start, else the constant answer."""
    episodes = results["episodes"].query("status == 'judged' and kind != 'human'")
    if episodes.empty:
        return episodes
    trained_on = episodes.track[episodes.track.isin(r.track for r in results.design.runs.values())]
    track = next(iter(trained_on), episodes.track.iloc[0])
    scores = results.on(track, "scores").dropna(subset="mean_at_k")
    models = scores[scores.kind != "scripted"]
    best = (scores if models.empty else models).nlargest(1, "mean_at_k").iloc[0]
    episodes = episodes[episodes.track == best.track]
    own = episodes[episodes.policy == best.policy].sort_values(["reward", "episode"])
    median = own.iloc[[(len(own) - 1) // 2]]
    run = results.design.runs.get(best.policy)
    versus = (run and run.start) or results.design.constant
    others = episodes[
        (episodes.patient == median.patient.iloc[0]) & (episodes.policy != best.policy)
    ]
    return pd.concat([median, others[others.policy == versus].head(1)])


def draw_example(results: Results, files: Sequence[EpisodeFile], cohort: Cohort) -> Figure:
    page, chosen = Page(), list(choose_episodes(results).itertuples())
    if not chosen:
        page.text(LEFT_IN, 0.1, "No episode has been judged, so there is no example.")
        return parts.finish(page, 0.25, results, "")
    rows = {episode_id(file, row): row for file in files for row in file.rows}
    track = chosen[0].track
    patient = next(each for each in cohort.patients if each.id == chosen[0].patient)
    lines = [
        f"Shown to the agent: {one_line(patient.one_liner, 400)}",
        f"Hidden reference ({TRACKS[track].lower()} track): "
        + one_line(right_answer(patient, track), 300),
    ]
    top = _stack(page, LEFT_IN, 0.04, _WIDTH_IN, [Card(one_line(patient.id, 64), lines, AMBER)])
    width, ends = (_WIDTH_IN + _GAP_IN) / len(chosen) - _GAP_IN, []
    for place, episode in enumerate(chosen):
        left = LEFT_IN + place * (width + _GAP_IN)
        title = f"({'ab'[place]}) {results.design.label(episode.policy)}"
        y = page.paragraph(left, top + 0.06, width, title, size=TITLE_PT, weight="bold")
        ends.append(_stack(page, left, y + 0.05, width, _cards(rows[episode.episode], episode)))
    private = "This figure holds patient data." * results.summary.holds_patient_data
    return parts.finish(page, max(ends) + 0.05, results, _NOTE, private)


def _stack(page: Page, left: float, y: float, width: float, cards: Sequence[Card]) -> float:
    for card in cards:
        height = card.height_in(width)
        card.draw(page, left, y, width, height)
        y += height + _STEP_IN
    return y


def _cards(row: EpisodeRow, scored: Any) -> list[Card]:
    turns = row.trajectory.turns if row.trajectory else []
    cards = [_turn_card(number, turn) for number, turn in enumerate(turns, start=1)]
    if (hidden := len(cards) - _MAX_TURNS) > 0:
        cards[_MAX_TURNS - 1 : -1] = [Card(f"{counted(hidden, 'more turn')}", [])]
    lines = [", ".join(f"{axis} {getattr(scored, axis):.3g}" for axis in AXES).capitalize()]
    lines[0] += " (each of 5)." + " Parser error." * (not scored.format)
    lines[0] += " No recommendation." * (not scored.complete)
    if row.verdict and row.verdict.regimen_feedback:
        lines.append(one_line(row.verdict.regimen_feedback, 300))
    return [*cards, Card(f"Judged: reward {fixed(scored.reward)}", lines, MINT)]


def _turn_card(number: int, turn: Turn) -> Card:
    lines = [f"Reasoning: {one_line(turn.reasoning, 240)}"] if turn.reasoning else []
    for answer in turn.answers[:_MAX_QUERIES]:
        found = "rejected" if answer.rejected else f"{answer.name}: {answer.value}"
        lines.append(f"“{one_line(answer.query, 80)}” → {one_line(found, 110)}")
    if (more := len(turn.answers) - _MAX_QUERIES) > 0:
        lines.append(f"and {more} more")
    if turn.recommendation:
        lines.append(f"Recommendation: {one_line(turn.recommendation, 240)}")
    if turn.action == "invalid":
        return Card(f"Turn {number}: no valid action", [one_line(turn.response, 200)], PLAIN)
    return Card(f"Turn {number}: {turn.action}", lines, EMPHASIS)
