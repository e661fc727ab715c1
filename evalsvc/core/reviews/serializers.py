from typing import Any

from rest_framework import serializers

from evalsvc.core.api import serializers as shared
from evalsvc.core.api.requests import Flag, Integer, Text
from evalsvc.core.api.serializers import Interval, MetricName, PlainSerializer
from evalsvc.core.data.paging import MAX_LIMIT
from evalsvc.core.files.limits import MAX_ROWS
from evalsvc.scoring.statistics.good_rate import MIN_REVIEWS

MAX_COMMENT = 2000


class Addressed(PlainSerializer):
    row_id = Integer(min_value=0, max_value=2**31 - 1, required=False, help_text="In a job.")
    trace_id = Text(max_length=32, required=False, help_text="In a track.")
    position = Integer(min_value=0, max_value=2**15 - 1, required=False, help_text="In its trace. 0 if left out.")


class NewReview(Addressed):
    metric = MetricName()
    good = Flag(required=False)
    skipped = Flag(required=False, help_text="In place of `good`, where the person cannot tell.")
    comment = Text(max_length=MAX_COMMENT, allow_blank=True, allow_null=True, required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("good" in attrs) == attrs.get("skipped", False):
            raise serializers.ValidationError("Give each review either `good`, or `skipped` as true.")
        return attrs | {"comment": attrs.get("comment") or ""}


class NewReviews(PlainSerializer):
    reviews = serializers.ListField(child=NewReview(), min_length=1, max_length=MAX_ROWS)


class Saved(PlainSerializer):
    saved = serializers.IntegerField()


class ReviewQuery(shared.PageQuery):
    metric = MetricName(default=None)


class Review(Addressed):
    review_uid = serializers.UUIDField(source="uid")
    metric = serializers.CharField()
    good = serializers.BooleanField(allow_null=True)
    skipped = serializers.BooleanField()
    comment = serializers.CharField()
    reviewer = serializers.CharField(source="reviewer_name")
    text_changed = serializers.BooleanField(help_text="Late spans changed the query, so this no longer counts.")
    created_at = serializers.DateTimeField()


class ReviewPage(shared.Paged):
    reviews = Review(many=True)


class MetricQuery(PlainSerializer):
    metric = MetricName()


class QueueQuery(MetricQuery):
    limit = serializers.IntegerField(min_value=1, max_value=MAX_LIMIT, default=MIN_REVIEWS)


class QueueItem(Addressed):
    """It has no scores, which would sway the person."""

    user_input = serializers.CharField()
    response = serializers.CharField(allow_null=True)
    retrieved_contexts = serializers.ListField(child=serializers.CharField())
    reference = shared.NullIfBlank()


class ReviewQueue(PlainSerializer):
    items = QueueItem(many=True)
    reviewed = serializers.IntegerField()
    total = serializers.IntegerField()


class GoodRate(PlainSerializer):
    estimate = serializers.FloatField(help_text="The share of all rows or queries that people would call good.")
    ci95 = serializers.ListField(child=serializers.FloatField(), min_length=2, max_length=2)
    count = serializers.IntegerField(help_text="The sampled reviews that it rests on.")
    judge_weight = serializers.FloatField(help_text="0 where the scores tell nothing.")
    worth_reviews = serializers.IntegerField(help_text="How many it would take to be as sure without the judge.")
    reviews_to_halve = serializers.IntegerField(help_text="About how many more would halve the interval.")


class Separation(PlainSerializer):
    count = serializers.IntegerField(help_text="How many have both a verdict and a score.")
    auroc = serializers.FloatField(allow_null=True, help_text="Null until some are good and some bad.")
    auroc_ci95 = Interval()
    balanced_accuracy = serializers.FloatField(allow_null=True, help_text="Cross-validated.")
    balanced_accuracy_ci95 = Interval()
    threshold = serializers.FloatField(allow_null=True, help_text="A score at least this good is best called good.")


class JudgeAgreement(Separation):
    judge = shared.Judge()
    eval_uid = serializers.UUIDField(allow_null=True, help_text="The job that it scored.")
    tokens_per_item = serializers.FloatField(allow_null=True, help_text="On all metrics. Null if scores were reused.")


class ReviewerAgreement(PlainSerializer):
    reviewers = serializers.ListField(child=serializers.CharField())
    count = serializers.IntegerField()
    same = serializers.FloatField(help_text="The share on which they agree.")
    same_ci95 = Interval()
    kappa = serializers.FloatField(allow_null=True)


class Misjudged(Addressed):
    user_input = serializers.CharField()
    score = serializers.FloatField()
    good = serializers.BooleanField(help_text="What people say.")


class ReviewAgreement(Separation):
    metric = serializers.CharField()
    good_rate = GoodRate(allow_null=True, help_text=f"Null below {MIN_REVIEWS} sampled reviews.")
    judge_mean = serializers.FloatField(allow_null=True)
    judge_count = serializers.IntegerField(help_text="The scores in `judge_mean`.")
    total = serializers.IntegerField(help_text="The rows or queries that `good_rate` speaks of.")
    left_out = serializers.DictField(
        child=serializers.IntegerField(),
        help_text="A track's traces outside `total`, if any: `unscored` by sampling or budget, `waiting` and `failed`.",
    )
    sampled = serializers.IntegerField(help_text="The verdicts in the unbroken start of the queue.")
    skipped = serializers.IntegerField(help_text="The skips in it.")
    unscored = serializers.IntegerField(help_text="Left out of `count`, having no score.")
    split = serializers.IntegerField(help_text="Left out of `count`, since as many people say good as bad.")
    outdated = serializers.IntegerField(help_text="The reviews whose text has changed.")
    disagreement_threshold = serializers.FloatField(help_text="`threshold`, or 0.5 where that parts nothing.")
    disagreement_count = serializers.IntegerField()
    disagreements = Misjudged(many=True, help_text="Up to 100, those furthest from the threshold first.")
    reviewers = ReviewerAgreement(many=True, help_text="Each two people who reviewed the same things.")
    judges = JudgeAgreement(many=True, help_text="The one that agrees best comes first.")
    warnings = serializers.ListField(child=serializers.CharField())
