import pytest
from hypothesis import given
from hypothesis import strategies as st

from graybench.consult.environment.parser import Parsed, parse, write_response
from graybench.consult.environment.screen import screen
from graybench.consult.environment.wording import read_prompt

PLAN = "<treatment_recommendation>{}</treatment_recommendation>"
A, B = "<query>a</query>", "<query>b</query>"


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (f"<reasoning>r</reasoning>{A}\n{B}", Parsed("investigate", "r", ("a", "b"))),
        ("Sure! <QUERY> a\n b </Query> Thanks.", Parsed("investigate", "", ("a b",))),
        (A + PLAN.format("x") + B, Parsed("recommend", recommendation="x")),
        (PLAN.format("x") + PLAN.format("y"), Parsed("recommend", recommendation="y")),
        (PLAN.format(" ") + A, Parsed("investigate", "", ("a",))),
        (f"{A}<treatment_recommendation>cut of", Parsed("investigate", "", ("a",))),
        (f"<query>lost {B}", Parsed("investigate", "", ("b",))),
        (f"<reasoning>never closed {A}", Parsed("investigate", "", ("a",))),
        (f"<reasoning>{A}</reasoning>{B}", Parsed("investigate", A, ("b",))),
        (f"<reasoning>{PLAN.format('x')}</reasoning>", Parsed("invalid", PLAN.format("x"))),
        ("<query>nodes <12 or >12</query>", Parsed("investigate", "", ("nodes <12 or >12",))),
        ("<query>a</treatment_recommendation>", Parsed("invalid")),
        ("</query>a<query>", Parsed("invalid")),
        ("<query></query>", Parsed("invalid")),
        ("", Parsed("invalid")),
    ],
)
def test_responses(response, expected):
    assert parse(response) == expected


@pytest.mark.parametrize(
    ("at_the_limit", "past_it", "limit"),
    [
        (A * 64, A * 65, "64 queries"),
        (A.ljust(100_000), A.ljust(100_001), "100000 characters"),
        (PLAN.format("x" * 10_000), PLAN.format("x" * 10_001), "10000 characters"),
    ],
    ids=["queries", "response", "recommendation"],
)
def test_a_response_past_a_limit_is_invalid_and_told_why(at_the_limit, past_it, limit):
    assert parse(at_the_limit).action != "invalid"
    assert parse(past_it).action == "invalid"
    assert limit in parse(past_it).problem


WORDS = st.from_regex(r"[a-z<>/]{1,4}( [a-z]{1,4})?", fullmatch=True)


@given(WORDS, st.lists(WORDS, min_size=1, max_size=5))
def test_what_is_written_is_read_back(reasoning, queries):
    expected = Parsed("investigate", reasoning, tuple(queries))
    assert parse(write_response(reasoning, queries)) == expected


TAGS = [f"<{s}{t}>" for s in ("", "/") for t in ("query", "reasoning", "treatment_recommendation")]


@given(st.lists(st.sampled_from([*TAGS, "x", " "]), max_size=20).map("".join))
def test_no_action_is_ever_empty_or_holds_a_tag(response):
    parsed = parse(response)
    texts = [parsed.recommendation] if parsed.action == "recommend" else parsed.queries
    assert bool(texts) == (parsed.action != "invalid")
    assert all(text.strip() and "<" not in text for text in texts)


def test_the_screen_agrees_with_the_examples_in_the_prompt():
    rows = [line.split("|")[1:3] for line in read_prompt("agent").split("\n") if "? |" in line]
    assert len(rows) == 6
    assert all(screen(bad) and not screen(good) for bad, good in rows)


@pytest.mark.parametrize(
    "query",
    [
        "Is he eligible for a trial?",
        "What do the NCCN guidelines say?",
        "What is the best adjuvant regimen?",
        "What is the treatment plan?",
        "Is FOLFOX better than CAPOX?",
        "Is chemotherapy indicated?",
        "WHAT IF the KRAS were mutated?",
        "x" * 501,
    ],
)
def test_judgements_are_rejected(query):
    assert screen(query)


@pytest.mark.parametrize(
    "query",
    [
        "best response to chemotherapy",
        "Is the tumor in the right colon?",
        "next-generation sequencing",
        "FIT test result",
        "shoulder pain",
        "Candida infection",
        "Is neuropathy indicated in the record?",
        "How well did she tolerate earlier chemotherapy?",
        "x" * 500,
    ],
)
def test_facts_that_resemble_judgements_pass(query):
    assert screen(query) is None
