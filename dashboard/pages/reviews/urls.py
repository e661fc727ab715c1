from django.urls import URLPattern, path

from dashboard.pages.reviews import agreement, item, queue


def _shared(kind: str) -> list[URLPattern]:
    return [
        path("review", queue.review, name=f"{kind}-review"),
        path("reviews", item.give_or_withdraw, name=f"{kind}-reviews"),
        path("agreement", agreement.agreement, name=f"{kind}-agreement"),
    ]


of_job = [*_shared("job"), path("ratings", agreement.ratings, name="job-take-ratings")]
of_track = _shared("track")
