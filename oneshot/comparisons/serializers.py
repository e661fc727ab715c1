from rest_framework import serializers

from evalsvc.core.api import serializers as shared
from evalsvc.core.api.requests import Finite, Id, Text
from evalsvc.core.api.serializers import PlainSerializer
from evalsvc.scoring.comparison import MAX_RUNS, Standing
from oneshot.serializers import metric_names

VERDICTS = ["better", "worse", "no_clear_difference"]
OUTCOMES = ["holds", "inconclusive", "regressed"]


class RankOptions(PlainSerializer):
    metrics = Text(default=None, help_text="Metric names with commas between. All that the jobs share if left out.")
    pair_by = Text(max_length=1000, default=None, help_text="A column of the files; `user_input` if left out.")

    def validate_metrics(self, text: str | None) -> list[str] | None:
        return metric_names(text)


class RankQuery(RankOptions):
    jobs = Text(help_text=f"The ids of 2 to {MAX_RUNS} completed jobs, with commas between.")

    def validate_jobs(self, text: str) -> list[str]:
        uids = list(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))
        if not 2 <= len(uids) <= MAX_RUNS:
            raise serializers.ValidationError(f"A ranking takes 2 to {MAX_RUNS} different jobs, not {len(uids)}.")
        return uids


class CompareOptions(RankOptions):
    tolerance = Finite(min_value=0, max_value=1, default=None, help_text="The fall that matters; 0.05 if left out.")
    by = Text(max_length=1000, default=None, help_text="A metadata key. Each of its values is also tested as a group.")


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
    reason = serializers.CharField(
        help_text="`empty_answer`, `nothing_retrieved`, `refusal`, `missed_refusal`, or the null's reason."
    )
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


class ComparedGroup(PlainSerializer):
    value = serializers.CharField(allow_null=True, help_text="As text. Null for the rows that lack the key.")
    outcome = serializers.ChoiceField(OUTCOMES)
    count = serializers.IntegerField(help_text="The baseline's rows in the group.")
    paired_rows = serializers.IntegerField(help_text="The group's questions that both sides have.")
    metrics = serializers.DictField(child=MetricComparison())
    regressions = serializers.ListField(child=serializers.CharField())
    doubts = serializers.ListField(child=serializers.CharField())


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
    by = serializers.CharField(required=False, help_text="Only where `by` was given.")
    groups = ComparedGroup(many=True, required=False, help_text="Only where `by` was given. The worst is first.")


class RankedScore(PlainSerializer):
    mean = serializers.FloatField(allow_null=True)
    ci95 = shared.Interval()
    count = serializers.IntegerField(help_text="The questions behind the mean.")
    missing = serializers.IntegerField(help_text="The questions that another run has a score for, and this one lacks.")
    verdict = serializers.ChoiceField(
        [standing.value for standing in Standing],
        help_text="Against the best run. `incomplete` lost or lacks too many questions to be placed.",
    )
    delta = serializers.FloatField(allow_null=True, help_text="This run minus the best, on the questions both scored.")
    delta_ci95 = shared.Interval()


class RankedRun(PlainSerializer):
    position = serializers.IntegerField(help_text="Where the run stood in the request, from 0.")
    eval_uid = serializers.CharField(allow_null=True)
    name = serializers.CharField()
    params = serializers.DictField(help_text="Only those that differ between the runs.")
    rows = serializers.IntegerField()
    lost_rows = serializers.IntegerField(
        help_text="The rows with an empty answer or a refusal that was not called for."
    )
    metrics = serializers.DictField(child=RankedScore())


class RankedMetric(PlainSerializer):
    higher_is_better = serializers.BooleanField()
    best = serializers.IntegerField(help_text="The `position` of the best run.")


class Ranking(PlainSerializer):
    sorted_by = serializers.CharField(allow_null=True, help_text="The metric that orders `runs`.")
    questions = serializers.IntegerField(help_text="How many are ranked on: those that at least half of the runs have.")
    params = serializers.ListField(child=serializers.CharField(), help_text="The names of those that differ.")
    metrics = serializers.DictField(child=RankedMetric())
    runs = RankedRun(many=True, help_text="The best is first.")
    warnings = serializers.ListField(child=serializers.CharField())
