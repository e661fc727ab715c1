"""`evalsvc eval --ratings`: takes columns of the file as reviews, and says what they show."""

from collections.abc import Iterator, Mapping, Sequence

from evalsvc.cli.errors import CommandError
from evalsvc.cli.report import score_text, section
from evalsvc.cli.terminal import harmless, note
from evalsvc.scoring.statistics.good_rate import MIN_REVIEWS
from evalsvc_sdk import ApiError, Client, ReviewAgreement


def import_ratings(client: Client, eval_uid: str, ratings: Mapping[str, str]) -> None:
    """Call this as soon as the job exists, so that a bad column costs next to nothing."""
    for metric, column in ratings.items():
        try:
            imported = client.jobs.reviews(eval_uid).import_ratings(metric, column)
        except ApiError as error:
            client.jobs.delete(eval_uid)
            raise CommandError(harmless(f"--ratings {metric}={column}: {error} No job was kept.")) from error
        note(f"Ratings of {metric}: {imported['saved']:,} saved, {imported['blank']:,} blank")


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
        yield f"AUROC              {_figure(found['auroc'], found['auroc_ci95'])}, on {found['count']:,} rows"
        accuracy = _figure(found["balanced_accuracy"], found["balanced_accuracy_ci95"])
        yield f"Balanced accuracy  {accuracy}, at a threshold of {score_text(found['threshold'])}"
    if found["count"]:
        yield f"Disagreements      {found['disagreement_count']:,} of {found['count']:,}"
    if found["unscored"]:
        yield f"Rated, no score    {found['unscored']:,}"
    yield from (f"Warning: {warning}" for warning in found["warnings"])


def _figure(value: float | None, ci95: Sequence[float] | None) -> str:
    return score_text(value) + (" ({:.3f} to {:.3f})".format(*ci95) if ci95 else "")
