"""`evalsvc eval --ratings`: takes columns of the file as reviews."""

from collections.abc import Mapping

from evalsvc.cli.errors import CommandError
from evalsvc.cli.terminal import note
from evalsvc_sdk import ApiError, Client
from evalsvc_sdk.text import harmless


def import_ratings(client: Client, eval_uid: str, ratings: Mapping[str, str]) -> None:
    """Call this as soon as the job exists, so that a bad column costs next to nothing."""
    for metric, column in ratings.items():
        try:
            imported = client.jobs.reviews(eval_uid).import_ratings(metric, column)
        except ApiError as error:
            client.jobs.delete(eval_uid)
            raise CommandError(harmless(f"--ratings {metric}={column}: {error} No job was kept.")) from error
        note(f"Ratings of {metric}: {imported['saved']:,} saved, {imported['blank']:,} blank")
