from rest_framework import serializers

from evalsvc.core.api import serializers as shared
from evalsvc.core.api.requests import Finite, Id, Text
from evalsvc.core.api.serializers import PlainSerializer
from oneshot.serializers import metric_names

VERDICTS = ["better", "worse", "no_clear_difference"]
OUTCOMES = ["holds", "inconclusive", "regressed"]


class CompareOptions(PlainSerializer):
    tolerance = Finite(min_value=0, max_value=1, default=None, help_text="The fall that matters; 0.05 if left out.")
    metrics = Text(default=None, help_text="Metric names with commas between. All that both jobs have if left out.")
    pair_by = Text(max_length=1000, default=None, help_text="A column of the files; `user_input` if left out.")

    def validate_metrics(self, text: str | None) -> list[str] | None:
        return metric_names(text)


class CompareQuery(CompareOptions):
    baseline = Id()
    candidate = Id()


class MetricComparison(PlainSerializer):
    baseline = serializers.FloatField(allow_null=True)
    candidate = serializers.FloatField(allow_null=True)
    delta = serializers.FloatField(allow_null=True, help_text="Candidate minus baseline.")
    ci95 = shared.Interval()
    count = serializers.IntegerField(help_text="Questions with a score on both sides.")
    verdict = serializers.ChoiceField(VERDICTS)


class ComparedRow(PlainSerializer):
    row_id = serializers.IntegerField()
    response = serializers.CharField()
    metrics = serializers.DictField(child=serializers.FloatField(allow_null=True))


class ChangedRow(PlainSerializer):
    user_input = serializers.CharField()
    deltas = serializers.DictField(child=serializers.FloatField())
    reason = serializers.CharField(allow_null=True, help_text="Why the row was lost, if it was.")
    baseline = ComparedRow()
    candidate = ComparedRow()


class LostScore(PlainSerializer):
    baseline_row_id = serializers.IntegerField()
    candidate_row_id = serializers.IntegerField()
    reason = serializers.CharField(help_text="`empty_answer`, `nothing_retrieved`, `refusal`, or the null's reason.")
    metrics = serializers.ListField(child=serializers.CharField())


class UnpairedRows(PlainSerializer):
    baseline = serializers.ListField(child=serializers.IntegerField())
    candidate = serializers.ListField(child=serializers.IntegerField())


class Disagreement(PlainSerializer):
    user_input = serializers.CharField()
    baseline_row_id = serializers.IntegerField()
    candidate_row_id = serializers.IntegerField()
    baseline = shared.DiagnosisName()
    candidate = shared.DiagnosisName()


class Agreement(PlainSerializer):
    same_diagnosis = serializers.IntegerField()
    undiagnosed = serializers.IntegerField(help_text="The rows that are `unknown` to either judge.")
    disagreements = Disagreement(many=True, help_text="The other rows, those whose scores differ most first.")
    mean_gaps = serializers.DictField(child=serializers.FloatField(), help_text="How far apart a row's two scores are.")


class Comparison(PlainSerializer):
    outcome = serializers.ChoiceField(OUTCOMES)
    tolerance = serializers.FloatField()
    paired_rows = serializers.IntegerField()
    unpaired_rows = UnpairedRows(help_text="The ids of rows whose question the other side lacks.")
    metrics = serializers.DictField(child=MetricComparison())
    regressions = serializers.ListField(
        child=serializers.CharField(), help_text="Why a gate should fail, if it should."
    )
    doubts = serializers.ListField(child=serializers.CharField(), help_text="Why it is inconclusive, if it is.")
    warnings = serializers.ListField(child=serializers.CharField())
    agreement = Agreement(allow_null=True, help_text="Only where two judges scored the same answers.")
    lost_scores = LostScore(many=True, help_text="The pairs with a score in the baseline and none in the candidate.")
    losses = ChangedRow(many=True, help_text="Every row that got worse, worst first.")
    gains = ChangedRow(many=True, help_text="Every row that got better, best first.")
    most_changed = ChangedRow(many=True, help_text="The 10 rows whose scores moved most, either way.")
