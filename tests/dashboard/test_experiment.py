"""From a spreadsheet with its own column names to a table of three runs, in real Chromium."""

import csv
import io

from playwright.sync_api import expect

from tests.dashboard.test_browser import DESKTOP, PATIENCE_MS, audit, follow, press
from tests.support.browser import chromium, sign_in
from tests.support.server import run_cli

USER = "experimenter"
QUESTIONS = 40


def spreadsheet(k):
    """The right document comes first for delivery, third for billing, and fifth for the last question."""
    text = io.StringIO()
    sheet = csv.writer(text)
    sheet.writerow(["Frage", "Treffer", "Soll", "Thema"])
    for number in range(QUESTIONS):
        topic, place = ("delivery", 0) if number < QUESTIONS / 2 else ("billing", 2)
        found = [f"other-{each}" for each in range(4)]
        found.insert(4 if number == QUESTIONS - 1 else place, f"doc-{number}")
        sheet.writerow([f"What about order {number}?", found[:k], [f"doc-{number}"], topic])
    return {"name": f"top-{k}.csv", "mimeType": "text/csv", "buffer": text.getvalue().encode()}


def score(page, k, columns=None):
    page.goto("/jobs")
    page.get_by_label("Params").first.fill(f"k={k}, index=small")
    page.get_by_label("Dataset").set_input_files(spreadsheet(k))
    expect(page.locator("#upload-step")).to_contain_text("Check which column" if columns else "as they were for")
    for ours, theirs in (columns or {}).items():
        page.locator("#upload-step").get_by_label(ours, exact=True).select_option(theirs)
    press(page, "Upload and score")
    expect(page.get_by_role("link", name="Download JSON")).to_be_visible()


def test_from_a_csv_with_foreign_names_to_a_table_of_three_runs(server):
    password = run_cli("user", "create", USER, env=server.env).stdout.strip()
    errors = []
    with chromium() as browser, browser.new_context(base_url=server.url, viewport=DESKTOP) as context:
        context.set_default_timeout(PATIENCE_MS)
        expect.set_options(timeout=PATIENCE_MS)
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        sign_in(page, USER, password)

        score(page, 1, {"Question": "Frage", "Retrieved ids": "Treffer", "Right ids": "Soll"})
        score(page, 3)
        score(page, 5)
        page.get_by_text("Rename").click()
        page.get_by_label("New name").fill("Widest")
        press(page, "Save the name")
        page.get_by_role("link", name="index = small").click()
        for name in ("top-1.csv", "top-3.csv", "Widest"):
            page.get_by_label(f"Rank {name}").check()
        press(page, "Rank the ticked jobs")
        follow(page, "Retrieval recall")

        expect(page.locator("thead th")).to_contain_text(["Job", "k", "Retrieval recall"])
        expect(page.locator("tbody td:nth-child(2)")).to_have_text(["5", "3", "1"])
        expect(page.locator("tbody td:nth-child(3) strong")).to_have_text(["1.00", "0.97", "0.50"])
        expect(page.locator("tbody td:nth-child(3) .badge")).to_have_text(["Best", "No clear difference", "Worse"])

        page.get_by_role("link", name="Compare with the first").last.click()
        page.get_by_role("link", name="Thema").click()
        expect(page.get_by_role("region", name="Groups").locator("tbody tr").first).to_contain_text("billing")
        audit(page)
    assert errors == []
