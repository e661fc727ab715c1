import json

RATED = {"metrics": "own", "define": json.dumps({"own": {"kind": "column", "column": "score"}})}


class Reviews:
    """One person's view of the reviews of a job or track."""

    def __init__(self, api, path, metric="own"):
        self.api, self.path, self.metric = api, path, metric

    def get(self, route, **query):
        reply = self.api.get(f"{self.path}/{route}", metric=self.metric, **query)
        assert reply.status_code == 200, reply.content
        return reply.json()

    def queue(self, limit=20, **query):
        return self.get("review-queue", limit=limit, **query)["items"]

    def agreement(self, **query):
        return self.get("agreement", **query)

    def post(self, *reviews):
        return self.api.post(f"{self.path}/reviews", {"reviews": [{"metric": self.metric, **each} for each in reviews]})

    def give(self, items, verdict):
        """`verdict` says whether an item is good, or None to skip it."""
        reviews = []
        for item in items:
            address = {name: item[name] for name in ("row_id", "trace_id", "position") if name in item}
            reviews.append(address | ({"skipped": True} if (good := verdict(item)) is None else {"good": good}))
        assert self.post(*reviews).status_code == 200


def is_right(item):
    return "right" in item["response"]


def rated_job(api, count=100, **fields):
    """Seven in ten are right. The score says which, but for every twentieth row."""
    rows = [
        {
            "user_input": f"Question {n}?",
            "response": "right" if n % 10 < 7 else "wrong",
            "score": 0.9 if (n % 10 < 7) != (n % 20 == 0) else 0.2,
            "label ": "Good" if n % 10 < 7 else 0,
        }
        for n in range(count)
    ]
    return Reviews(api, f"/oneshot/jobs/{api.score(rows, **RATED | fields)['eval_uid']}")
