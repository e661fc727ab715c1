"""What the ratings of `evalsvc eval --ratings` show, as plain text."""

from collections.abc import Iterator, Sequence

from evalsvc.cli.reports.plain import section, with_interval
from evalsvc.scoring.statistics.good_rate import MIN_REVIEWS
from evalsvc_sdk import ReviewAgreement
from evalsvc_sdk.text import score_text


def agreement_lines(agreements: Sequence[ReviewAgreement]) -> list[str]:
    return [line for each in agreements for line in section(f"Ratings of {each['metric']}", list(_lines(each)))]


def _lines(found: ReviewAgreement) -> Iterator[str]:
    if rate := found["good_rate"]:
        low, high = rate["ci95"]
        basis = f"from {rate['count']:,} ratings of {found['total']:,} rows"
        yield f"Corrected rate     {rate['estimate']:.1%} good ({low:.1%} to {high:.1%}), {basis}"
    else:
        basis = f"{MIN_REVIEWS} ratings at the start of the review queue, and has {found['sampled']}"
        yield f"Corrected rate     none: it takes {basis}"
    yield f"Judge's mean       {score_text(found['judge_mean'])}, on {found['judge_count']:,} rows"
    if found["auroc"] is None:
        yield "Agreement          none: it takes scored rows that are rated good, and some rated bad"
    else:
        yield f"AUROC              {with_interval(found['auroc'], found['auroc_ci95'])}, on {found['count']:,} rows"
        accuracy = with_interval(found["balanced_accuracy"], found["balanced_accuracy_ci95"])
        yield f"Balanced accuracy  {accuracy}, at a threshold of {score_text(found['threshold'])}"
    if found["count"]:
        yield f"Disagreements      {found['disagreement_count']:,} of {found['count']:,}"
    if found["unscored"]:
        yield f"Rated, no score    {found['unscored']:,}"
    yield from (f"Warning: {warning}" for warning in found["warnings"])
