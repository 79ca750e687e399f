"""The page in headless Chromium, offline."""

import pytest
from playwright.sync_api import expect, sync_playwright

from harness.report.page import write_report

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(program):
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, eventful):
    context = browser.new_context(
        offline=True, viewport={"width": 1366, "height": 768}, timezone_id="America/Los_Angeles"
    )
    page, complaints = context.new_page(), []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda sent: sent.url.startswith("file:") or complaints.append(sent.url))
    page.goto(write_report(eventful).as_uri())
    yield page
    context.close()
    assert complaints == []


def drawn(card):
    card.evaluate("card => card.scrollIntoView({block: 'center'})")
    expect(card).to_have_attribute("data-state", "drawn")
    return card


def lines(card):
    """Each learner's line, as Vega holds it."""
    return card.evaluate("""card => Object.fromEntries(
        [...card.querySelectorAll('.mark-line path')].map(path => path.__data__)
        .filter(item => item.datum.label)
        .map(item => [item.datum.label, {colour: item.stroke, opacity: item.opacity}]))""")


def test_every_chart_draws_and_a_learner_keeps_its_colour(page, eventful):
    seen, colours = [], {}
    for card in page.locator(".card").all():
        for index in range(max(1, card.locator(".variant option").count())):
            if index:
                card.locator(".variant").select_option(index=index)
            seen.append(drawn(card).get_attribute("data-figure"))
            assert card.locator(".role-mark path").count() > 0
            assert "NaN" not in card.locator(".chart").inner_html()
            for label, line in lines(card).items():
                assert colours.setdefault(label, line["colour"]) == line["colour"]
    assert sorted(seen) == sorted(eventful.figures)
    legend = page.locator("#learners label").evaluate_all(
        "rows => rows.map(row => [row.innerText, row.querySelector('path').getAttribute('stroke')])"
    )
    assert colours == dict(legend)
    assert len(set(colours.values())) == 6


def test_hover_names_a_learner_and_fades_the_rest(page):
    label = "<script>alert(1)</script>"
    page.get_by_role("button", name="none").click()
    for shown in (label, "steady"):
        page.get_by_label(shown, exact=True).check()
    card = drawn(page.locator(".wealth .card"))
    last_day = "paths => paths.findLastIndex(path => path.__data__.datum.label[0] === '<')"
    targets = card.locator(".hover_marks path")
    targets.nth(targets.evaluate_all(last_day)).hover(force=True)
    tooltip = page.locator("#vg-tooltip-element.visible")
    expect(tooltip).to_contain_text(label)
    expect(tooltip).to_contain_text("Oct 26, 2020")  # day 300, whatever the reader's time zone
    expect(page.locator("#learners .focus")).to_have_text(label)
    assert lines(card)["steady"]["opacity"] < 0.2 < lines(card)[label]["opacity"]


def test_hiding_a_learner_and_linear_axes(page):
    card, label = drawn(page.locator(".regret .card").first), "<script>alert(1)</script>"
    everyone = set(lines(card))
    page.get_by_label(label, exact=True).uncheck()
    assert set(lines(drawn(card))) == everyone - {label} != everyone

    page.get_by_role("button", name="none").click()
    assert not lines(drawn(card))
    page.get_by_role("button", name="all").click()
    assert set(lines(drawn(card))) == everyone

    for channel, logarithmic in (("x", "log"), ("y", "symlog")):
        axis = card.locator(f"[aria-label^='{channel.upper()}-axis']")
        assert f"for a {logarithmic} scale" in axis.get_attribute("aria-label")
        page.locator(f"#log-{channel}").uncheck()
        drawn(card)
        assert "for a linear scale" in axis.get_attribute("aria-label")


def test_choosing_the_reference(page):
    card = drawn(page.locator(".differences .card").first)
    card.locator(".vega-bind select").select_option("a_b & 50%")
    expect(card.locator(".chart svg")).to_contain_text("Regret minus that of a_b & 50%")


def test_text_stays_text_and_troubles_are_shown(page):
    text = page.locator("main").inner_text()
    for expected in (
        *("<script>alert(1)</script>", "a_b & 50%", "<b>boom</b>", "</pre><script>alert(2)"),
        *("1 ruined", "1 failed", "1 timed out", "1 skipped", "1 bound broken", "too large"),
        *("7000, 7001, 7002", "feed" * 16, "1.2.3", "Abacus", "Gábor", "3 cells were filled"),
    ):
        assert expected in text
    assert page.locator("main b, main i, main script").count() == 0
    expect(drawn(page.locator(".weights .card"))).to_contain_text("<script>alert(1)</script>")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
