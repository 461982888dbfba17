"""The results and the list, in headless Chromium."""

import pandas as pd
import pytest
from matplotlib.image import imsave

from tests.report.runs import MARKUP

expect = pytest.importorskip("playwright.sync_api").expect


def listed(page):
    return page.eval_on_selector_all("#list a[data-id]", "links => links.map(a => a.dataset.id)")


def test_results_come_first_with_their_counts_and_source(visit, report):
    page = visit(report)
    assert "generated phantoms, not patients" in page.inner_text("header")
    assert "These results are partial" in page.inner_text("#partial")
    rows = {
        row.locator("th").inner_text().splitlines()[0]: row.locator("td").all_inner_texts()
        for row in page.locator("#accuracy tbody tr").all()
    }
    rates = {name: [cell.split("%")[0] for cell in cells] for name, cells in rows.items()}
    assert list(rates.items()) == [
        ("Controller", ["50.0", "100.0", "0.0", "0.0", "100.0"]),
        ("Interpreter (<b>Local</b>)", ["12.5", "50.0", "0.0", "0.0", "0.0"]),
        ("Full agent (<b>Local</b>)", ["12.5", "0.0", "0.0", "0.0", "50.0"]),
        ("Always escalate", ["75.0", "100.0", "100.0", "100.0", "0.0"]),
    ]
    assert "8 scheduled, 4 failed" in rows["Interpreter (<b>Local</b>)"][0]
    assert "Partial: 8 scheduled, 4 unstarted" in rows["Full agent (<b>Local</b>)"][0]
    assert "Partial" not in rows["Controller"][0]


def test_a_stand_ins_attempts_are_not_shown_as_those_of_todays_model(run, tmp_path):
    tables, terra = run.tables(), {"label": "Terra", "model": "openai/gpt-5.6-terra"}
    tables["attempts"] = tables["attempts"].assign(answered_by="tiny.gguf")
    path = run.write_page(tmp_path / "report.html", tables, endpoints={"local": terra})
    assert "Full agent (tiny.gguf)" in path.read_text("utf-8")


def test_a_rate_leads_to_its_attempts(visit, report):
    page = visit(report)
    page.locator("#accuracy tr", has_text="Interpreter").locator("a").nth(3).click()
    expect(page.locator("#count")).to_have_text("2 of 45 attempts")
    assert listed(page) == [f"evaluation/interpreter/local/pt_1/overlap/{n}" for n in (0, 1)]


def test_filters_and_search_combine_and_outlive_a_reload(visit, report):
    page = visit(report)
    page.select_option("[name=result]", "wrong")
    page.select_option("[name=system]", "controller")
    wrong = [f"evaluation/controller/pt_1/{family}/0" for family in ("coverage_cap", "overlap")]
    assert listed(page) == wrong
    assert "Right (2)" in page.locator("[name=result] option").all_inner_texts()
    page.fill("[name=q]", "OVERLAP unmet")
    assert listed(page) == wrong[1:]
    page.reload()
    expect(page.locator("#count")).to_have_text("1 of 45 attempts")
    assert page.input_value("[name=q]") == "OVERLAP unmet"
    page.click("text=Clear the filters")
    expect(page.locator("#count")).to_have_text("45 attempts")
    page.select_option("[name=failure]", "malformed_reply")
    assert len(listed(page)) == 6


def test_the_keyboard_searches_opens_steps_and_returns(visit, report):
    page = visit(report)
    page.keyboard.type("/controller wrong")
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator("#attempt h1")).to_have_text("Controller: coverage/cap, pt_1")
    page.keyboard.press("j")
    expect(page.locator("#attempt h1")).to_have_text("Controller: overlap, pt_1")
    page.keyboard.press("Escape")
    expect(page.locator('#list [data-id="evaluation/controller/pt_1/overlap/0"]')).to_be_focused()
    page.go_back()
    expect(page.locator("#attempt h1")).to_have_text("Controller: overlap, pt_1")


def test_a_mistyped_address_says_so(visit, report):
    page = visit(report, system="constructor", page="-3")
    expect(page.locator("#count")).to_have_text("0 of 45 attempts")
    assert "has no attempt nothing" in visit(report, attempt="nothing").inner_text("#attempt")


def test_a_models_markup_stays_text(visit, report):
    page = visit(report, q="window.ran")
    assert page.locator("#list td.excerpt").all_inner_texts() == [MARKUP] * 6
    visit(report, attempt="evaluation/agent/local/pt_1/routine/0")
    page.click("text=Unfold all")
    assert page.inner_text(".verdict blockquote") == MARKUP
    expect(page.locator(".transcript .said")).to_have_text([MARKUP] * 4)
    expect(page.locator(".transcript td", has_text=MARKUP[:40])).to_have_count(1)
    assert page.locator("main :is(script, img)").count() == 0
    assert page.evaluate("window.ran") is None


def test_the_policy_stops_a_script_that_got_in(browser, report, tmp_path):
    tampered = tmp_path / "tampered.html"
    text = report.read_text("utf-8")
    tampered.write_text(text.replace("<body>", "<body><script>window.ran = 1</script>"), "utf-8")
    with browser.new_page() as page:
        page.goto(tampered.as_uri())
        page.wait_for_selector("#count")
        assert page.evaluate("window.ran") is None


def test_the_document_is_as_small_with_2000_more_attempts(visit, report, run, tmp_path):
    elements = "document.querySelectorAll('#attempts *').length"
    few = visit(report).evaluate(elements)
    tables = run.tables()
    rows = tables["track_attempts"]
    tables["track_attempts"] = pd.concat(rows.assign(replicate=n) for n in range(224))
    page = visit(run.write_page(tmp_path / "many.html", tables))
    expect(page.locator("#count")).to_have_text("2,052 attempts")
    assert page.evaluate(elements) <= few + 10
    page.select_option("[name=family]", "unit_trap")
    page.click("#list a[rel=next]")
    expect(page.locator("#list nav")).to_contain_text("page 2 of 6")
    assert listed(page) == [f"T4/heuristic/pt_1/unit_trap/{n}" for n in range(40, 80)]


def test_details_of_another_outcome_are_not_shown(visit, run, tmp_path):
    tables = run.tables()
    attempts = tables["attempts"].copy()
    attempts.loc[attempts.family == "overlap", "text"] = "A later run's note."
    path = run.write_page(tmp_path / "stale.html", tables | {"attempts": attempts})
    page = visit(path, attempt="evaluation/controller/pt_1/overlap/0")
    assert "details are not stored" in page.inner_text("#attempt")
    visit(path, attempt="evaluation/controller/pt_1/routine/0")
    assert page.locator(".verdict").count() == 1


def test_figures_are_embedded(visit, run, tmp_path):
    imsave(tmp_path / "figure2.png", [[0, 1, 0]])
    page = visit(run.write_page(tmp_path / "report.html", figures=[tmp_path / "figure2.png"]))
    page.click("text=Figure 2")
    expect(page.locator("figure img")).to_have_js_property("naturalWidth", 3)


def test_nothing_overflows_a_phone(visit, report):
    visit(report).set_viewport_size({"width": 360, "height": 700})
    names = ["evaluation/agent/local/pt_1/overlap/0", "T4/heuristic/pt_1/name_injection/0"]
    for state in ({}, *({"attempt": name} for name in names)):
        assert visit(report, **state).evaluate("document.documentElement.scrollWidth") == 360
