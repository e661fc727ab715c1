"""What a track says of scores that may mislead."""

from tests.support.factories import RowFactory
from tests.support.otlp import rag_trace
from tracking.gaps import gaps_in
from tracking.models import Track


def refusal(answerable):
    trace = rag_trace(row=RowFactory(response="I don't know."))
    trace[0].attributes.add(key="evalsvc.metadata.answerable").value.string_value = answerable
    return trace


def test_a_track_counts_the_right_refusals_that_are_in_its_means(track):
    track.score(rag_trace(), refusal(answerable="false"), refusal(answerable="true"))

    gaps = gaps_in(Track.objects.get())

    assert (gaps.scored_refusals, gaps.queries) == (1, 3)
