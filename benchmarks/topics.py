"""How pure the topics are, how often a bad one is flagged, and how their cost grows with a track."""

import argparse
import json
import random
import sqlite3
import sys
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.harness.database import DATABASE_FILE
from benchmarks.harness.large_tracks import fill
from benchmarks.harness.meter import metered
from benchmarks.harness.processes import BenchmarkError, scratch_folder
from benchmarks.harness.report import Target, conclude, print_machine, print_table, progress
from benchmarks.harness.service import Judge, Service, serving, stand_in_judge
from benchmarks.harness.traces import only_track
from benchmarks.harness.trials import Rng, average
from evalsvc.scoring.statistics.groups import Sums, clearly_lower
from evalsvc.scoring.topics.by_words import WordModel

SIZES = (10_000, 100_000)
USUALLY_BAD, BAD_IN_THE_BAD_TOPIC = 0.1, 0.7
# Independent measures give chance the most tries. Only the first is worse in the bad topic.
MEASURES = 4
TRIALS = 400
POLL_SECONDS = 1
WAIT_SECONDS = 1200


class Question(NamedTuple):
    text: str
    intent: str


# For each topic, the numbers of its questions.
Topics = list[list[int]]


def purity(topics: Topics, questions: Sequence[Question]) -> float:
    """A question in no topic counts as wrong."""
    return sum(max(Counter(questions[row].intent for row in topic).values()) for topic in topics) / len(questions)


def when_ready(service: Service, path: str) -> Any:
    for _ in range(WAIT_SECONDS // POLL_SECONDS):
        if (reply := service.get(f"{path}/topics"))["status"] == "ready":
            return reply
        time.sleep(POLL_SECONDS)
    raise BenchmarkError(f"The topics are not ready: {reply['reason']}")


def topics_of_job(service: Service, questions: Sequence[Question]) -> Topics:
    """The job's one metric needs no judge."""
    rows = "\n".join(json.dumps({"user_input": each.text, "response": "Yes.", "good": 1}) for each in questions)
    fields = {"metrics": "good", "define": json.dumps({"good": {"kind": "column", "column": "good"}})}
    reply = service.api.post("/oneshot/jobs", data=fields, files={"file": ("questions.jsonl", rows)})
    path = f"/oneshot/jobs/{reply.raise_for_status().json()['eval_uid']}"
    return [
        [row["row_id"] for row in service.get(f"{path}/rows?limit=500&topic={topic['topic_id']}")["rows"]]
        for topic in when_ready(service, path)["topics"]
    ]


def placed_by_words(topics: Topics, questions: Sequence[Question]) -> float:
    """The share that lands in a topic of its own intent, for each fifth of the questions when the rest are known."""
    topic_of = {row: number for number, topic in enumerate(topics) for row in topic}
    intents = [Counter(questions[row].intent for row in topic).most_common(1)[0][0] for topic in topics]
    right = 0
    for fifth in range(5):
        known, unknown = [row for row in range(len(questions)) if row % 5 != fifth], questions[fifth::5]
        model = WordModel([questions[row].text for row in known], [topic_of.get(row) for row in known])
        placed = zip(model.place([each.text for each in unknown]), unknown, strict=True)
        right += sum(topic is not None and intents[topic] == each.intent for topic, each in placed)
    return right / len(questions)


def flagged(rng: Rng, topics: Topics, questions: Sequence[Question], bad_intent: str | None) -> Topics:
    chances = np.full((len(questions), MEASURES), USUALLY_BAD)
    chances[[each.intent == bad_intent for each in questions], 0] = BAD_IN_THE_BAD_TOPIC
    good = rng.random(chances.shape) >= chances

    def sums(rows: Any) -> dict[str, Sums]:
        totals = rows.sum(axis=0).tolist()
        return {str(n): Sums(len(rows), ok, ok, int(ok == len(rows)), int(ok > 0)) for n, ok in enumerate(totals)}

    lower = clearly_lower([sums(good[topic]) for topic in topics], sums(good))
    return [topic for topic, measures in zip(topics, lower, strict=True) if measures]


def bad_topic_found(rng: Rng, topics: Topics, questions: Sequence[Question]) -> bool:
    """One of the data's own intents goes bad. A flagged topic has to consist mostly of it."""
    intent = questions[int(rng.integers(len(questions)))].intent
    found = flagged(rng, topics, questions, intent)
    return any(2 * sum(questions[row].intent == intent for row in topic) > len(topic) for topic in found)


def any_flagged(rng: Rng, topics: Topics, questions: Sequence[Question]) -> bool:
    return bool(flagged(rng, topics, questions, None))


def quality(service: Service, questions: Sequence[Question]) -> list[Target]:
    tuned_on = sorted({each.intent for each in questions})[::2]
    parts = {
        "Intents tuned on": [each for each in questions if each.intent in tuned_on],
        "The other intents": [each for each in questions if each.intent not in tuned_on],
        "All": questions,
    }
    found = {name: topics_of_job(service, part) for name, part in parts.items()}
    rows = [
        [
            name,
            str(len(found[name])),
            str(len(part) - sum(map(len, found[name]))),
            f"{purity(found[name], part):.3f}",
            f"{placed_by_words(found[name], part):.3f}",
        ]
        for name, part in parts.items()
    ]
    print_table(["Questions", "Topics", "In no topic", "Purity", "Right by words alone"], rows)
    found_rate, false_rate = (
        average(partial(trial, topics=found["All"], questions=questions), trials=TRIALS)
        for trial in (bad_topic_found, any_flagged)
    )
    return [
        Target("Topics", len(found["All"]), "at most", 50),
        Target("Purity", purity(found["All"], questions), "at least", 0.8),
        Target("Bad topic flagged", found_rate, "at least", 0.95),
        Target("Any flagged, with none bad", false_rate, "at most", 0.05),
    ]


def ask_distinct_questions(data_dir: Path, questions: Sequence[Question]) -> None:
    """Each gets a number of its own, so that none is a repeat, which would cost nothing."""
    rng = random.Random(0)
    with closing(sqlite3.connect(data_dir / DATABASE_FILE)) as database, database:
        ids = [pk for (pk,) in database.execute("SELECT id FROM tracking_trace")]
        texts = [(f"{rng.choice(questions).text} #{pk}", pk) for pk in ids]
        database.executemany("UPDATE tracking_trace SET user_input = ? WHERE id = ?", texts)


def await_round(data_dir: Path) -> None:
    for _ in range(WAIT_SECONDS // POLL_SECONDS):
        with closing(sqlite3.connect(data_dir / DATABASE_FILE, timeout=30)) as database:
            if database.execute("SELECT 1 FROM core_topicset WHERE placed_until IS NOT NULL").fetchone():
                return
        time.sleep(POLL_SECONDS)
    raise BenchmarkError("The topics were never finished.")


def cost(data_dir: Path, judge: Judge) -> tuple[float, float, Any]:
    """The server's CPU seconds from the first request until all are placed, those of one reply, and the reply."""
    with serving(data_dir, judge) as service:
        path = only_track(service).path
        with metered(service.pid) as placing:
            service.get(f"{path}/topics")
            await_round(data_dir)
        with metered(service.pid) as reading:
            reply = when_ready(service, path)
    return placing.cpu_seconds, reading.cpu_seconds, reply


def growth(parent: Path, questions: Sequence[Question], judge: Judge) -> list[Target]:
    rows, totals = [], []
    for size in SIZES:
        fill(parent / str(size), size, judge)
        ask_distinct_questions(parent / str(size), questions)
        progress("Finding its topics")
        placing, reading, reply = cost(parent / str(size), judge)
        totals.append(placing + reading)
        counts = (size, len(reply["topics"]), reply["placed_by_words"], reply["left_out"]["other"])
        rows.append([*(f"{count:,}" for count in counts), f"{placing:.1f}", f"{reading:.2f}"])
    print_table(["Queries", "Topics", "By words", "In no topic", "CPU s to place all", "CPU s for a reply"], rows)
    return [Target("CPU for 100,000 queries, over 10,000", totals[1] / totals[0], "at most", 3)]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.topics", description=__doc__)
    parser.add_argument("questions", type=Path, help="JSONL with a `user_input` and an `intent` on each line")
    parser.add_argument("--only", choices=["quality", "cost"], help="measure just this")
    arguments = parser.parse_args()
    rows = map(json.loads, arguments.questions.read_text().splitlines())
    questions = [Question(row["user_input"], row["intent"]) for row in rows]

    print_machine()
    targets = []
    with scratch_folder() as folder, stand_in_judge() as judge:
        if arguments.only != "cost":
            with serving(folder / "jobs", judge) as service:
                targets += quality(service, questions)
        if arguments.only != "quality":
            targets += growth(folder, questions, judge)
    return conclude(targets)


if __name__ == "__main__":
    sys.exit(main())
