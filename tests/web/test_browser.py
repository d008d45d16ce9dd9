"""The page in real Chromium."""

import re
import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.serving import serving
from tests.web.odd_filings import MARKUP_AS_TEXT

pytestmark = pytest.mark.slow

FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync"
)
CAPEX = "What was Quillhaven's capex in FY2024?"
RATIO = "What was Glimmerfield's current ratio at the end of FY2024?"
WAIT_MS = 60_000


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("install Chromium")
    expect.set_options(timeout=WAIT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS.split())


@pytest.fixture
def page(browser, server):
    """It fails the test on a script's error, a breach of policy, or a request for anything else."""
    context = browser.new_context(base_url=server, viewport={"width": 1280, "height": 800})
    context.set_default_timeout(WAIT_MS)
    page, troubles = context.new_page(), []
    own = re.compile(r"data:|http://127\.0\.0\.1:\d+/(?!leak)")
    page.on("pageerror", troubles.append)
    page.on("dialog", troubles.append)
    page.on("console", lambda line: "Security Policy" in line.text and troubles.append(line.text))
    page.on("request", lambda request: own.match(request.url) or troubles.append(request.url))
    yield page
    context.close()
    assert troubles == []


def visit(page, /, **state):
    page.goto(f"/?{urlencode(state)}")


def test_a_search_shows_its_evidence_and_can_be_shared(page):
    page.goto("/")
    expect(page.locator(".welcome li")).to_have_count(3)
    page.keyboard.type(CAPEX)
    page.keyboard.press("Enter")
    expect(page.locator(".understood")).to_contain_text("capital expenditures")
    card = page.locator(".card", has_text="Purchases of property").first
    expect(card.locator(".heading")).to_contain_text(re.compile("QUILLHAVEN.*10-K · FY2024.*p. 9"))
    card.locator("summary").click()
    expect(card.locator(".why")).to_contain_text("Fits the company, period and form")
    card.locator(".excerpt").click()
    page.goto(page.url)
    expect(page.get_by_label("Page number")).to_have_value("9")
    expect(page.locator(".sheet mark.focus")).to_be_in_viewport()
    assert page.locator(".sheet img").evaluate("image => image.naturalWidth") > 1000

    page.get_by_role("link", name="Tables (1)").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert "(212),(164),(139)" in download.value.path().read_text("utf-8")
    page.go_back()
    expect(page.locator(".sheet img")).to_be_visible()


def test_each_input_of_an_answer_leads_to_its_cell(page):
    visit(page, q=RATIO, mode="ask")
    expect(page.locator(".value")).to_have_text("2.76")
    lit = page.frame_locator("iframe").locator("mark.focus")
    expect(lit).to_have_text("302,896")
    page.locator(".formula a", has_text="current liabilities").click()
    expect(lit).to_have_text("109,755")
    page.get_by_role("link", name="Tables (1)").click()
    expect(page.locator(".table-card mark")).to_have_text("109,755")
    page.get_by_label("Follow-up").fill("And in FY2023?")
    page.keyboard.press("Enter")
    expect(page.locator(".value")).to_have_text("2.617")


def test_an_answer_in_words_and_none_at_all(page):
    visit(page, q="Why did Glimmerfield's gross margin fall in fiscal 2024?", mode="ask")
    expect(page.locator(".card").first).to_contain_text("import")
    expect(page.frame_locator("iframe").locator("mark").first).to_be_visible()
    visit(page, q="What was Quillhaven's revenue in FY1999?", mode="ask")
    expect(page.locator(".abstained")).to_contain_text("The filings give no answer")


def test_the_keyboard_moves_and_marks(page):
    visit(page, q="Quillhaven revenue by keyboard")
    cards, number = page.locator(".card"), page.get_by_label("Page number")
    expect(number).to_be_visible()
    page.keyboard.press("j")
    expect(cards.nth(1).locator("a")).to_have_attribute("aria-current", "true")
    second = cards.nth(1).locator(".folio").inner_text().removeprefix("p. ")
    expect(page.locator("#viewer[aria-busy]")).to_have_count(0)
    expect(number).to_have_value(second)
    page.keyboard.press("y")
    expect(page.get_by_role("button", name="Right")).to_have_attribute("aria-pressed", "true")
    page.reload()
    expect(cards.nth(1)).to_have_attribute("data-verdict", "right")
    expect(number).to_have_value(second)
    page.keyboard.press("[")
    expect(number).to_have_value(str(int(second) - 1))
    page.keyboard.press("/")
    expect(page.get_by_label("Question", exact=True)).to_be_focused()


def test_a_narrow_screen_shows_one_pane_at_a_time(page):
    page.set_viewport_size({"width": 360, "height": 720})
    visit(page, q=CAPEX)
    first = page.locator(".card a").first
    expect(first).to_be_visible()
    expect(page.locator("#viewer")).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    first.press("Enter")
    expect(page.locator(".sheet img")).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(page.locator("#viewer")).to_be_hidden()
    expect(first).to_be_focused()


def test_markup_in_a_filing_or_a_question_stays_text(page):
    visit(page, q=f"absinthe labels {MARKUP_AS_TEXT}")
    expect(page.locator(".card").first).to_contain_text(MARKUP_AS_TEXT)
    expect(page.frame_locator("iframe").locator("body")).to_contain_text(MARKUP_AS_TEXT)
    assert page.frames[1].title() == "The page as it was filed"
    page.get_by_role("link", name="Status").click()
    expect(page.locator("section", has_text="Quarantine")).to_contain_text("<i>broken.pdf")


def test_loading_empty_and_failed(page):
    held = []
    page.route("**/api/search?*", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/search?*"):
        visit(page, q="absinthe", year=1995)
    expect(page.get_by_role("progressbar")).to_be_visible()
    held[0].abort()
    expect(page.get_by_role("alert")).to_contain_text("can’t be reached")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".empty")).to_contain_text("No page matches")
    page.get_by_label("Fiscal year").select_option("")
    expect(page.locator(".card").first).to_contain_text("Wormwood")
    visit(page, q="absinthe", page="gone/1/1")
    expect(page.locator("#viewer .failure")).to_contain_text("no such filing")


def test_filings_and_the_api_can_be_browsed(page):
    page.goto("/filings?company=Bundle")
    page.get_by_role("link", name="Bundle Inc.").click()
    picture = page.frame_locator("iframe").locator("img")
    expect(picture).to_have_js_property("naturalWidth", 8)
    page.get_by_label("Document").select_option("4")
    expect(page.locator(".sheet > img")).to_be_visible()
    page.get_by_role("link", name="API").click()
    page.locator("summary", has_text="/api/search").click()
    expect(page.locator("details[open]")).to_contain_text("serving.max_k")


def test_the_page_asks_for_the_token(page, served_lake):
    with serving(served_lake, "--set=serving.token=0123456789abcdef") as url:
        page.goto(f"{url}/?q=absinthe")
        page.get_by_label("Token").fill("guess")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("That is not the token.")
        page.get_by_label("Token").fill("0123456789abcdef")
        page.keyboard.press("Enter")
        expect(page.frame_locator("iframe").locator("mark").first).to_be_visible()
