"""A project's own metrics on a track: scores, charts and alerts."""

from django.utils import timezone

from evalsvc.scoring.config import JudgeConfig
from tests.metrics.kit import APOLOGY, CITES, GROUNDED, RATING, define
from tests.support.factories import RowFactory
from tests.support.otlp import rag_trace
from tests.support.team import signed_in
from tracking.alerts.checking import check_alerts
from tracking.alerts.models import AlertRule


def use(track, name, definition):
    define(track.api, name, definition)
    assert track.api.patch(track.path, {"metrics": [name]}).status_code == 200


def answered(text, count=1):
    return [rag_trace(row=RowFactory(response=text)) for _ in range(count)]


def checked_rule(track):
    for _ in range(2):
        AlertRule.objects.update(due_at=timezone.now())
        check_alerts()
    return track.api.get(f"{track.path}/alerts").json()["alerts"][0]


def page(track):
    return signed_in(track.api.user).get(f"/tracks/{track.uid}").text


def test_it_is_scored_filtered_and_charted(track):
    use(track, "apology", APOLOGY)
    track.score(*answered("Sorry, no."), *answered("Yes."))

    [query] = track.queries(metric="apology", above=0.5)
    [bucket] = track.api.get(f"{track.path}/stats", bucket="day").json()["buckets"]
    assert (query["response"], query["metrics"]) == ("Sorry, no.", {"apology": 1})
    assert bucket["metrics"]["apology"]["mean"] == 0.5
    assert "mean 0.50 of 2, lower is better" in page(track)


def test_only_a_known_metric_can_be_named(track, outsider):
    define(outsider, "theirs", CITES)

    assert track.api.patch(track.path, {"metrics": ["theirs"]}).status_code == 422
    assert track.api.post("/tracks", {"name": "new", "metrics": ["theirs"]}).status_code == 422
    assert track.api.post(f"{track.path}/alerts", {"metric": "theirs"}).status_code == 422
    for route in ("queries", "stats", "export"):
        assert track.api.get(f"{track.path}/{route}", metric="theirs").status_code == 422


def test_a_column_is_the_metadata_and_its_absence_is_explained(track):
    use(track, "rated", RATING)
    track.score(rag_trace())
    assert track.detail()["missing_inputs"] == {"meta.rating": ["rated"]}
    assert "evalsvc.metadata.rating" in page(track)

    spans = rag_trace({"evalsvc.metadata.rating": 0.75})
    track.score(spans)
    assert track.query(spans)["metrics"] == {"rated": 0.75}
    assert track.detail()["missing_inputs"] == {}


def test_an_alert_fires_on_it_and_a_new_definition_is_no_recovery(track):
    use(track, "apology", APOLOGY)
    form = {"kind": "metric_floor", "metric": "apology", "threshold": 0.2, "format": "webhook"}
    signed_in(track.api.user).post(f"/tracks/{track.uid}/alerts", form)
    track.score(*answered("Sorry.", 20))
    assert "apology is 1.00" in checked_rule(track)["message"]

    track.api.patch("/metrics/apology", {"pattern": "regret"})
    track.score(*answered("Sorry."))

    rule = checked_rule(track)
    assert (rule["firing_since"], rule["ready"]) == (None, False)
    assert AlertRule.objects.get().events.order_by("pk").last().recovered is False
    assert "Apology was redefined" in page(track)


def test_a_deleted_metric_keeps_its_scores_and_is_not_passed_over_in_silence(track):
    use(track, "cites", CITES)
    track.api.post(f"{track.path}/alerts", {"metric": "cites"})
    before, after = answered("See [1].", 2)
    track.score(before)
    track.api.delete("/metrics/cites")
    track.score(after)

    assert (track.query(before)["metrics"], track.query(after)["metrics"]) == ({"cites": 1}, {})
    assert "deleted" in track.detail()["metrics_skipped"]["cites"]
    assert "deleted" in checked_rule(track)["not_ready_reason"]
    assert "Cites is not being scored" in page(track)


def test_a_rubric_on_the_embedded_judge_is_skipped_with_the_reason(track, settings):
    settings.JUDGE = JudgeConfig()
    use(track, "grounded", GROUNDED)
    track.score(rag_trace())

    assert track.queries()[0]["metrics"] == {}
    assert "needs an LLM judge" in track.detail()["metrics_skipped"]["grounded"]


def test_a_change_of_rule_is_not_put_down_to_a_release(track):
    def release(version):
        row = RowFactory(response="See [1].")
        track.score(*(rag_trace({"evalsvc.metadata.release": version}, row=row) for _ in range(8)))

    use(track, "cites", CITES)
    release("old")
    track.api.patch("/metrics/cites", {"pattern": "Source:"})
    release("new")

    groups = track.api.get(f"{track.path}/groups", by="release").json()["groups"]
    found = {group["value"]: (group["metrics"]["cites"]["count"], group["worse_on"]) for group in groups}
    assert found == {"old": (0, []), "new": (8, [])}
    assert "earlier scores are left out" in signed_in(track.api.user).get(f"/tracks/{track.uid}/groups?by=release").text
