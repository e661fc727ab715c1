import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalsvc.scoring.columns import COLUMNS
from evalsvc.scoring.metrics import METRICS, STANDARD
from evalsvc.scoring.planner import plan, reason_not_to_judge
from evalsvc.scoring.samples import Sample

seeded = settings(derandomize=True, deadline=None)
texts = st.sampled_from(["", " \n", "text"])
samples = st.builds(Sample, texts, st.none() | texts, st.lists(texts, max_size=2).map(tuple), st.none() | texts)


@seeded
@given(st.sets(st.sampled_from(COLUMNS)), st.none() | st.sets(st.sampled_from(list(STANDARD))))
def test_each_metric_is_planned_or_explained(columns, wanted):
    planned = plan(columns, wanted)

    assert sorted([*planned.metrics, *planned.skipped]) == sorted(STANDARD)
    for name in STANDARD:
        missing = set(METRICS[name].inputs) - columns
        asked_for = wanted is None or name in wanted
        assert (name in planned.metrics) == (asked_for and not missing)
        if asked_for:
            assert all(column in planned.skipped[name] for column in missing)


@seeded
@given(samples)
def test_a_cell_misses_an_input_exactly_when_its_row_alone_would_skip_the_metric(sample):
    missing = {name for name in STANDARD if reason_not_to_judge(sample, METRICS[name]) == "missing_input"}

    assert missing == set(plan(sample.columns).skipped)


@pytest.mark.parametrize(
    ("sample", "metric", "reason"),
    [
        (Sample("q", "a", ("c",)), "faithfulness", None),
        (Sample("q", " ", ("c",)), "faithfulness", "empty_input"),
        (Sample("q", " ", ("c",)), "context_relevance", None),
        (Sample("q", "a", ("", " ")), "faithfulness", "empty_input"),
        (Sample("q", "a", ("", "c")), "faithfulness", None),
        (Sample("q", None, ("c",)), "faithfulness", "missing_input"),
        (Sample("", "a", reference="r"), "semantic_similarity", None),
        (Sample("q", "a", reference=""), "semantic_similarity", "missing_input"),
    ],
)
def test_reasons_not_to_judge(sample, metric, reason):
    assert reason_not_to_judge(sample, METRICS[metric]) == reason
