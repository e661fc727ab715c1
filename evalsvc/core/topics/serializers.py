from rest_framework import serializers

from evalsvc.core.api.serializers import DIAGNOSES, ChoiceOrNull, PlainSerializer
from evalsvc.core.groups.serializers import GroupFigures
from evalsvc.scoring.topics.trends import Trend

STATUSES = ("pending", "ready")
TRENDS = [trend.value for trend in Trend]


class RepeatedQuestion(PlainSerializer):
    question = serializers.CharField()
    bad_answers = serializers.IntegerField()


class Topic(GroupFigures):
    topic_id = serializers.UUIDField(help_text="As the filter `topic` takes it. It stays the same as queries join.")
    name = serializers.CharField(help_text="From its questions' own words. It may change.")
    examples = serializers.ListField(child=serializers.CharField(), help_text="Up to three of its questions.")
    bad_answers = serializers.IntegerField(help_text="Those whose diagnosis is neither `ok` nor `unknown`.")
    diagnosis = ChoiceOrNull(DIAGNOSES, help_text="The commonest, which may be `ok`.")
    worse_on = serializers.ListField(
        child=serializers.CharField(), help_text="The metrics on which it is clearly worse than the rest."
    )
    more_problems = serializers.BooleanField(help_text="Whether it clearly has more problems than the rest.")
    trend = ChoiceOrNull(TRENDS, help_text="Set if its share of a track's queries has clearly risen.")
    repeated = RepeatedQuestion(
        allow_null=True, help_text="Set if it is clearly worse, and one question drew over half of its bad answers."
    )


class TopicsLeftOut(PlainSerializer):
    other = serializers.IntegerField(help_text="Questions that fit no topic.")
    no_question = serializers.IntegerField(help_text="Small talk and empty questions.")
    waiting = serializers.IntegerField(help_text="Questions that are yet to be placed.")
    unscored = serializers.IntegerField(help_text="Rows with no scores yet, or queries sampled out or over budget.")


class Topics(PlainSerializer):
    status = serializers.ChoiceField(STATUSES, help_text="While it is `pending`, the topics are incomplete.")
    reason = serializers.CharField(allow_null=True, help_text="What holds the work up, if anything does.")
    topics = Topic(many=True, help_text="The one with the most bad answers is first.")
    overall = GroupFigures(help_text="Of all scored questions, in a topic or not.")
    other = GroupFigures(help_text="Of the questions that fit no topic.")
    left_out = TopicsLeftOut(help_text="How many are in no topic, by the reason.")
    placed_by_words = serializers.IntegerField(help_text="Too many came at once to embed, so these are less sure.")
