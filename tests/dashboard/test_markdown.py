"""An answer's Markdown reads well, lets nothing through, and loses no word."""

import html
import re

import pytest

from dashboard.markdown import MAX_CHARS, as_html, as_text
from tests.dashboard.test_pages import page
from tests.support.otlp import rag_trace, trace_id

ANSWER = (
    "## Refunds\n\n- Refunds take **30 days**.\n- <script>alert(1)</script>\n\n![a chart](http://127.0.0.1:9/a.png)"
)


def test_every_page_formats_the_answer_and_keeps_the_highlight(visitor, api, track):
    row = {"user_input": "How long?", "response": ANSWER, "retrieved_contexts": ["Refunds take **30 days**."]}
    job = f"/jobs/{api.score([row], metrics=['faithfulness'])['eval_uid']}"
    spans = rag_trace({"session.id": "chat"}, row=row)
    track.score(spans)
    explained = [page(visitor, path) for path in (f"{job}/rows/0", f"{track.path}/queries/{trace_id(spans)}")]
    others = [visitor.get(path, follow=True).text for path in (f"{job}/review", f"{track.path}/session?id=chat")]

    for text in explained + others:
        assert "<li>Refunds take <strong>30 days</strong>.</li>" in text
        assert "<li>&lt;script&gt;alert(1)&lt;/script&gt;</li>" in text
        assert "[Image: a chart http://127.0.0.1:9/a.png]" in text
        assert "<img" not in text.partition("<main")[2]
    for text in explained:
        assert "<mark>Refunds take **30 days**.</mark>" in text
        assert html.escape(ANSWER) in text
    for path in (job, track.path):
        assert "Refunds • Refunds take 30 days. • &lt;script&gt;alert(1)" in page(visitor, path)


@pytest.mark.parametrize(
    ("text", "listed"),
    [
        ("3. Open **My orders**\n4. Run `it`", "3. Open My orders 4. Run it"),
        ("| Part | Years |\n|---|---|\n| Frame | 10 |", "Part Years Frame 10"),
        ("See [terms](http://127.0.0.1:9/a),\n2*3*4 [1]", "See terms, 2*3*4 [1]"),
        ("---", "---"),
        (None, ""),
    ],
)
def test_a_list_shows_the_words_without_the_markup(text, listed):
    assert as_text(text) == listed


@pytest.mark.parametrize(
    "text",
    [
        "[a](javascript:alert(1))",
        "[a](JaVaScRiPt&#58;alert(1))",
        "<javascript:alert(1)>",
        "[a](data:text/html,b)",
        "[a](/logout)",
        "[a](//127.0.0.1:9)",
        '<img src="http://127.0.0.1:9/a.png" onerror="alert(1)">',
        "\n| a |\n|--:|\n| b |",
        '\n```"><b>\ncode\n```',
    ],
)
def test_no_link_image_or_style_gets_through(text):
    shown = as_html(f"**Note**\n{text}")

    assert "<strong>Note</strong>" in shown
    assert not re.search(r"<(a|b|img)\b|style=", shown)


def test_a_web_link_cannot_leave_its_attributes():
    shown = as_html("""[terms](http://127.0.0.1:9/"onclick="a '"><b>')""")

    assert 'href="http://127.0.0.1:9/&quot;onclick=&quot;a" title="&quot;&gt;&lt;b&gt;" rel="noopener' in shown


@pytest.mark.parametrize("text", ["2*3*4 and 2**8 or 2**9", "__init__", "[1]: http://127.0.0.1:9/a", "&lt;", "<think>"])
def test_what_only_looks_like_markup_stays(text):
    assert text in html.unescape(as_html(f"**Note**\n\n{text}"))


def test_steps_keep_their_numbers():
    assert re.findall(r'<li value="(\d+)">', as_html("3. Pay\n7. Board")) == ["3", "7"]


@pytest.mark.parametrize(
    "text",
    [
        "Plain,\n  with its own spacing.",
        "| a |\n|---|\n| b | dropped |",
        "> " * 50 + "deep",
        "**long** " * (MAX_CHARS // 8),
        "|a" * 200 + "|\n" + "|-" * 200 + "|\n" + "b\n" * 200,
    ],
    ids=["plain", "a cell too many", "too deep", "too long", "a table of empty cells"],
)
def test_some_answers_are_left_as_written(text):
    assert as_html(text) == ""
