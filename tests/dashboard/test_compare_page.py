import re

import pytest

from tests.decisions.kit import grounded, invented, numbered


@pytest.fixture
def compared(api, client):
    client.force_login(api.user, "django.contrib.auth.backends.ModelBackend")

    def open_page(baseline, candidate):
        uids = [api.score(rows, metrics="faithfulness")["eval_uid"] for rows in (baseline, candidate)]
        return lambda **query: client.get("/compare", {"baseline": uids[0], "candidate": uids[1], **query})

    return open_page


def rows_linked(page):
    return [int(row_id) for row_id in re.findall(r"Candidate, row (\d+)", page.text)]


def test_every_loss_can_be_reached_and_nothing_is_green(compared):
    candidate = [*numbered(invented, 27), grounded(number=27) | {"response": ""}, grounded(number=28)]

    page = compared(numbered(grounded, 29), candidate)

    assert rows_linked(page()) + rows_linked(page(losses=2)) == [27, *range(27)]
    assert "losses=2#losses" in page().text
    assert "Lost: empty answer" in page().text
    assert not re.search(r'class="[^"]*\bgood\b', page().text)


def test_only_what_holds_is_green_and_options_apply(compared):
    rows = [row | {"id": number} for number, row in enumerate(numbered(grounded, 4))]

    page = compared(rows, [rows[0] | {"user_input": "In other words?"}, *rows[1:]])

    assert 'notice plain"><strong>Inconclusive' in page().text
    assert "In other words?" in page().text
    assert 'notice good"><strong>Holds' in page(pair_by="id", metrics="faithfulness", tolerance="").text
    assert "has a column" in page(pair_by="case").text
    assert page(tolerance=7).status_code == 422


def test_the_link_to_rows_with_no_score_shows_that_metric(api, client):
    client.force_login(api.user, "django.contrib.auth.backends.ModelBackend")
    uid = api.score([grounded(), grounded(reference=None)], metrics="faithfulness,context_recall")["eval_uid"]

    page = client.get(f"/jobs/{uid}", {"null": "context_recall"}).text

    assert re.search(r'data-label="Context recall">\s*<span class="muted">No score: an input is missing', page)
