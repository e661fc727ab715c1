"""A claim's confidence on the row's page and in the order of rows, and the time that a job has left."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from evalsvc.core.models import StoredCell
from evalsvc.pace import time_left
from evalsvc.scoring.cells import Cell
from evalsvc.scoring.diagnosis import diagnose
from evalsvc.scoring.samples import Sample
from oneshot.models import Job, JobStatus
from tests.support.factories import RowFactory, jsonl


def faithfulness(*confidences):
    claims = [
        {"text": f"Claim {number}.", "supported": each > 0.8, "reason": "Why.", "confidence": each}
        for number, each in enumerate(confidences)
    ]
    return Cell(sum(claim["supported"] for claim in claims) / len(claims), evidence={"claims": claims})


def test_a_rows_page_shows_doubt_as_doubt(visitor, api):
    uid = api.score([RowFactory()], metrics="faithfulness")["eval_uid"]
    assert "Chance that" not in visitor.get(f"/jobs/{uid}/rows/0").text
    StoredCell.objects.update(evidence=faithfulness(0.999, 0.64, 0.1).evidence)

    text = visitor.get(f"/jobs/{uid}/rows/0").text

    shown = re.findall(r'id="claim-\d">.*?class="badge (\w+)">(.*?)<.*?supported: (\d+%)', text, re.DOTALL)
    assert shown == [("good", "Supported", "99%"), ("warn", "In doubt", "64%"), ("bad", "Not supported", "10%")]
    assert "1 of 3 supported by the contexts, 1 in doubt" in text


def test_of_rows_with_one_score_the_least_confident_comes_first(api):
    cells = [faithfulness(0.99), faithfulness(0.9, 0.7), faithfulness(0.85), faithfulness(0.9, 0.1), Cell(1.0)]
    # Each row has the cell that an earlier job stored for it, as the embedded judge would have left it.
    rows = RowFactory.build_batch(len(cells))
    api.score(rows, metrics="faithfulness")
    for item, cell in enumerate(cells):
        StoredCell.objects.filter(item=item).update(value=cell.value, evidence=cell.evidence)
    uid = api.score(rows, metrics="faithfulness")["eval_uid"]

    worst = api.get(f"/oneshot/jobs/{uid}/rows?worst=faithfulness").json()["rows"]

    assert [row["row_id"] for row in worst] == [3, 1, 2, 0, 4]


@pytest.mark.parametrize(
    ("confidences", "diagnosis"),
    [
        ((0.9, 0.95), "ok"),
        ((0.9, 0.7), "unknown"),
        ((0.9, 0.9, 0.9, 0.7), "ok"),
        ((0.9, 0.7, 0.6), "hallucination"),
        ((0.9, 0.9, 0.9, 0.9, 0.1), "hallucination"),
    ],
)
def test_only_a_likely_invention_is_a_hallucination(confidences, diagnosis):
    assert diagnose(Sample("q", "a"), {"faithfulness": faithfulness(*confidences)}) == diagnosis


def test_a_running_job_tells_the_time_left(visitor, api):
    uid = api.submit(jsonl(RowFactory.build_batch(4)))
    assert api.job(uid)["seconds_left"] is None

    Job.objects.update(status=JobStatus.PROCESSING, rows_done=1, started_at=timezone.now() - timedelta(hours=10))
    assert api.job(uid)["seconds_left"] == pytest.approx(30 * 3600, rel=0.01)
    assert "1 of 4 rows scored, about 30 h" in visitor.get(f"/jobs/{uid}").text

    Job.objects.update(waiting_reason="The judge does not answer.")
    assert api.job(uid)["seconds_left"] is None


def test_the_time_left_is_no_more_exact_than_a_minute():
    assert [time_left(seconds) for seconds in (59, 150, 3599)] == [
        "under a minute left",
        "about 2 min left",
        "about 1 h 0 min left",
    ]
