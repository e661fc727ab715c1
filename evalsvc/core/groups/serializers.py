from rest_framework import serializers

from evalsvc.core.api.requests import Text
from evalsvc.core.api.serializers import Interval, PlainSerializer
from evalsvc.core.data.metadata import MAX_FILTER_CHARS
from evalsvc.core.groups.tallies import MAX_GROUPS


class GroupQuery(PlainSerializer):
    by = Text(max_length=MAX_FILTER_CHARS, trim_whitespace=False, help_text="A key of `metadata`, such as `category`.")


class GroupMean(PlainSerializer):
    mean = serializers.FloatField(allow_null=True)
    ci95 = Interval()
    count = serializers.IntegerField(help_text="How many have a score.")


class GroupFigures(PlainSerializer):
    count = serializers.IntegerField()
    metrics = serializers.DictField(child=GroupMean())
    diagnoses = serializers.DictField(child=serializers.IntegerField(), help_text="The count of each diagnosis.")
    problems = serializers.FloatField(allow_null=True, help_text="The share whose diagnosis is not `ok`.")
    small_talk = serializers.IntegerField(
        required=False, help_text="Small talk that is `ok`, which `diagnoses` and `problems` leave out. Absent if none."
    )


class Group(GroupFigures):
    value = serializers.CharField(allow_null=True, help_text="As `meta.KEY` takes it. Null for those without the key.")
    worse_on = serializers.ListField(
        child=serializers.CharField(), help_text="The metrics on which it is clearly worse than the rest."
    )
    more_problems = serializers.BooleanField(help_text="Whether it clearly has more problems than the rest.")


class GroupsLeftOut(PlainSerializer):
    groups = serializers.IntegerField()
    count = serializers.IntegerField(help_text="The rows or queries in them.")


class Breakdown(PlainSerializer):
    by = serializers.CharField()
    groups = Group(many=True, help_text=f"The {MAX_GROUPS} largest, worst first.")
    overall = GroupFigures(help_text="Of all groups, with those that are left out.")
    left_out = GroupsLeftOut(help_text="Smaller groups, and those whose value is too long for a filter.")
