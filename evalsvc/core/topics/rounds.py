"""A round places every question that has no placement yet, in turns of a few seconds.

It embeds a random draw of them, which join a topic if one is near. Then it forms topics from those that joined none.
If there were too many to embed, it places the rest by their words. Each turn saves how far the round has got.
"""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Max
from django.utils import timezone

from evalsvc.core.data.db import release_connection
from evalsvc.core.models import Basis, Placement, TopicSet
from evalsvc.core.topics.forming import MOST_CLUSTERED, find_groups, save_groups
from evalsvc.core.topics.founders import outlines_of
from evalsvc.core.topics.placing import Placed, place_without_embedding, save_placements, topics_of_embedded
from evalsvc.core.topics.source import Source
from evalsvc.core.work.leases import FINISHED, Lease
from evalsvc.scoring.topics.embedder import QuestionEmbedder, are_multilingual
from evalsvc.scoring.topics.vectors import packed, topic_within_reach

MOST_EMBEDDED = MOST_CLUSTERED
# More are drawn than embedded, since repeats cost nothing.
MOST_DRAWN = 20_000
DRAWN_PER_TURN = 2000
REST_PER_TURN = 10_000
EMBEDDING_SECONDS = 3
LANGUAGE_SAMPLE = 200
# A query's time of scoring is taken before its transaction commits, and by another machine's clock.
OVERLAP = timedelta(minutes=2)


@dataclass
class Round:
    started: str
    # The items that are yet to be embedded, and how many more may be.
    drawn: list[int]
    allowance: int
    # Whether some will be left over for their words to place.
    overflows: bool
    formed: bool = False
    # Of those left over, the last that was placed.
    after: int = -1


@dataclass
class RoundTurn:
    source: Source
    topic_set: TopicSet
    lease: Lease[TopicSet]

    def take(self) -> None:
        if self.topic_set.round is None:
            self._begin()
            return
        state = Round(**self.topic_set.round)
        if state.drawn:
            self._embed(state)
        elif not state.formed:
            self._form(state)
        else:
            self._place_the_rest(state)

    def _begin(self) -> None:
        started = timezone.now().isoformat()
        items = sorted(self.source.unplaced(self.topic_set))
        if items and self._needs_multilingual():
            self._start_over_multilingual()
            return
        # Seeded, so that the same file gets the same topics.
        drawn = random.Random(0).sample(items, min(len(items), MOST_DRAWN))
        state = Round(started, drawn, MOST_EMBEDDED, overflows=len(drawn) < len(items))
        with self._saving(state, is_over=not items):
            pass

    def _needs_multilingual(self) -> bool:
        if self.topic_set.multilingual:
            return False
        questions = self.source.questions(self.source.language_sample(LANGUAGE_SAMPLE))
        return are_multilingual([question.text for question in questions.values()])

    def _start_over_multilingual(self) -> None:
        """Two models' vectors cannot be compared. Nothing is thrown away until the other model is known to load."""
        QuestionEmbedder(multilingual=True, model_dir=settings.JUDGE.model_dir).load()
        with self.lease.fence() as held:
            if some := list(self.topic_set.placements.values_list("pk", flat=True)[:REST_PER_TURN]):
                Placement.objects.filter(pk__in=some).delete()
            if len(some) < REST_PER_TURN:
                self.topic_set.topics.all().delete()
                held.update(multilingual=True)
            held.update(**FINISHED | {"due_at": timezone.now()}, placed_until=None, problem="")

    def _embed(self, state: Round) -> None:
        embedder = QuestionEmbedder(self.topic_set.multilingual, settings.JUDGE.model_dir)
        embedder.load()
        batch = state.drawn[:DRAWN_PER_TURN]
        questions = self.source.questions(batch)
        known, outlines = topics_of_embedded(self.topic_set, questions.values()), outlines_of(self.topic_set)
        release_connection()
        deadline = time.monotonic() + min(EMBEDDING_SECONDS, settings.LEASE_SECONDS / 3)
        placed, done = [], 0
        for item in batch:
            done += 1
            if (question := questions.get(item)) is None:
                continue
            if question.digest in known:
                placed.append(Placed(question, Basis.REPEAT, known[question.digest]))
                continue
            vector = embedder.embed(question.text)
            known[question.digest] = topic_within_reach(vector, outlines)
            placed.append(Placed(question, Basis.MEANING, known[question.digest], packed(vector)))
            state.allowance -= 1
            if not state.allowance or time.monotonic() > deadline:
                break
        state.drawn = state.drawn[done:]
        if state.drawn and not state.allowance:
            state.drawn, state.overflows = [], True
        with self._saving(state):
            save_placements(self.source, self.topic_set, placed)

    def _form(self, state: Round) -> None:
        # With no newcomer among the loose questions, clustering them again would find what it found before.
        newcomers = self.topic_set.placements.filter(topic=None, pk__gt=self.topic_set.last_settled)
        groups = find_groups(self.topic_set) if newcomers.exists() else []
        state.formed = True
        with self._saving(state, is_over=not state.overflows):
            save_groups(self.topic_set, groups)

    def _place_the_rest(self, state: Round) -> None:
        key = self.source.fields.item
        # The turn's range is found from an index alone, or each turn would examine all that are left.
        later = self.source.scored(self.topic_set.placed_until).filter(**{f"{key}__gt": state.after})
        items = list(later.order_by(key).values_list(key, flat=True)[:REST_PER_TURN])
        first, state.after = state.after + 1, max(items, default=state.after)
        unplaced = self.source.unplaced(self.topic_set).filter(**{f"{key}__range": (first, state.after)})
        placed = place_without_embedding(self.source, self.topic_set, self.source.questions(unplaced).values())
        with self._saving(state, is_over=len(items) < REST_PER_TURN):
            save_placements(self.source, self.topic_set, placed)

    @contextmanager
    def _saving(self, state: Round, is_over: bool = False) -> Iterator[None]:
        """Saves the turn's work and the round's state together, and gives the lease back."""
        with self.lease.fence() as held:
            yield
            if state.formed:
                held.update(last_settled=Placement.objects.aggregate(last=Max("pk", default=0))["last"])
            now, wait = timezone.now(), self.source.revisit_after
            if is_over:
                held.update(round=None, placed_until=datetime.fromisoformat(state.started) - OVERLAP)
                held.update(**FINISHED | {"due_at": now + wait if wait else None}, problem="")
            else:
                held.update(**FINISHED | {"due_at": now}, round=asdict(state), problem="")
