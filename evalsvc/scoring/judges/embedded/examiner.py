"""Gives verdicts, each with its confidence and its reason."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from evalsvc.scoring.cells import NullReason
from evalsvc.scoring.concurrency import together
from evalsvc.scoring.conversation import History
from evalsvc.scoring.errors import CellError
from evalsvc.scoring.evidence import EVEN_CHANCE
from evalsvc.scoring.judges.base import Vector
from evalsvc.scoring.judges.embedded import follow_ups, refusals
from evalsvc.scoring.judges.embedded.cases import Case, find_cases, make_case
from evalsvc.scoring.judges.embedded.claims import find_claims, is_phrase
from evalsvc.scoring.judges.embedded.classifiers import Entailment, Models
from evalsvc.scoring.judges.embedded.features import phrase_features, with_classifier
from evalsvc.scoring.judges.embedded.fit import Features, Fit, Kind
from evalsvc.scoring.judges.embedded.language import language_of, needs_multilingual
from evalsvc.scoring.judges.embedded.markdown import has_code
from evalsvc.scoring.judges.embedded.passages import Source
from evalsvc.scoring.judges.embedded.threads import ModelThreads
from evalsvc.scoring.judges.embedded.values import respelled
from evalsvc.scoring.judges.embedded.words import key_words

# What holds for a copy, a copy with another value, and a passage about something else. These need no classifier.
FOLLOWS = tuple(map(math.log, (0.995, 0.004, 0.001)))
CONTRADICTED = tuple(map(math.log, (0.001, 0.004, 0.995)))
OPEN = tuple(map(math.log, (0.002, 0.99, 0.008)))
NEAR_COPY = 0.6
MIN_OVERLAP = 0.4
# A short claim can be reworded entirely.
SHORT_CLAIM_WORDS = 5
# The cosine from which a sentence in another language is taken for a translation, and what then holds.
TRANSLATION = 0.85
LIKELY = tuple(map(math.log, (0.7, 0.25, 0.05)))
SURELY_OPEN = 0.85
# For a context's usefulness one supported claim is enough, and it is among the likeliest or not there.
CLAIMS_TRIED = 2

MAX_QUESTION_CHARS = 2000
# Across languages every sentence of the source has to be embedded.
MAX_SENTENCES_ACROSS = 2000


@dataclass(frozen=True)
class Verdict:
    statement: str
    supported: bool
    confidence: float
    reason: str


@dataclass(frozen=True)
class Examiner:
    """Judges on behalf of one project. Whatever takes time is a step on one of the threads."""

    models: Models
    fit: Fit
    threads: ModelThreads
    # Reading text is Python. Two threads of it fight over the interpreter's lock, and take twice the CPU.
    text_thread: ModelThreads
    project: str

    async def claims(self, text: str, question: str = "") -> list[str]:
        found = await self.text_thread.run(self.project, find_claims, text, question)
        if not await self._is_foreign(" ".join(found)):
            return found
        return [claim for sentence in found if (claim := await self._asserted(sentence))]

    async def rewrite(self, message: str, history: History) -> str:
        check_length(message)
        return await self.text_thread.run(self.project, follow_ups.standalone_question, message, history)

    async def is_noncommittal(self, text: str) -> bool:
        try:
            if await self.claims(text):
                return False
        except CellError as error:
            if error.reason == NullReason.TOO_LONG:
                return False
            raise
        return not await self.text_thread.run(self.project, has_code, text)

    async def cases(self, claims: Sequence[str], text: str) -> list[Case]:
        source = await self.text_thread.run(self.project, Source, text)
        found = await self.text_thread.run(self.project, find_cases, claims, source)
        return [await self._by_meaning(each, source) if each.kind == Kind.ACROSS_LANGUAGES else each for each in found]

    async def read(self, case: Case) -> Features:
        """The case's features with the classifier's. It is asked once, and only where its answer is in doubt."""
        chances = _foregone(case) or await self._entailment(case.premise, case.claim, case.kind != Kind.ENGLISH)
        return with_classifier(case.features, LIKELY if _is_translation(case, chances) else chances)

    async def read_phrase(self, passage: str, phrase: str, question: str) -> Features:
        """For a bare phrase such as "Jane Austen", which asserts nothing without its question."""
        check_length(question)
        passage = respelled(passage, phrase)
        exchange = f"{question} {passage}".strip()
        multilingual = (
            await self._is_foreign(question, passage) if question else await self._is_foreign(passage, phrase)
        )
        same = passage == phrase
        chances = FOLLOWS if same else await self._entailment(exchange, f"The answer is {phrase}", multilingual)
        return phrase_features(passage, phrase, question, chances)

    async def verify(self, claims: Sequence[str], text: str) -> list[Verdict]:
        """Does the text support each claim?"""
        return await together(map(self._verdict, await self.cases(claims, text)))

    async def first_supported(self, claims: Sequence[str], text: str) -> str | None:
        """A claim that the text supports, if there is one."""
        cases = await self.cases(claims, text)
        cases.sort(key=lambda case: -self.fit[case.kind].confidence(with_classifier(case.features, OPEN)))
        for place, case in enumerate(cases):
            # Across languages the words give no order.
            if (place < CLAIMS_TRIED or case.kind == Kind.ACROSS_LANGUAGES) and (await self._verdict(case)).supported:
                return case.claim
        return None

    async def compare(self, claims: Sequence[str], answer: str, question: str = "") -> list[Verdict]:
        """Does another answer to the same question agree with each claim? Either side may be a bare phrase."""
        if is_phrase(answer):
            return await together(self._compare_with_phrase(claim, answer, question) for claim in claims)
        if len(claims) == 1 and is_phrase(claims[0]):
            [case] = await self.cases(claims, answer)
            features = await self.read_phrase(case.passage, case.claim, question)
            return [self._decided(case, Kind.PHRASE, features)]
        return await self.verify(claims, answer)

    async def languages(self, *texts: str) -> list[str | None]:
        return await self.text_thread.run(self.project, lambda: list(map(language_of, texts)))

    async def _verdict(self, case: Case) -> Verdict:
        return self._decided(case, case.kind, await self.read(case))

    def _decided(self, case: Case, kind: Kind, features: Features) -> Verdict:
        confidence = self.fit[kind].confidence(features)
        if confidence >= self.fit[kind].threshold:
            return Verdict(case.claim, True, confidence, f'Supported by "{case.passage}"')
        if case.features["in_passage"] or case.kind == Kind.ACROSS_LANGUAGES:
            return Verdict(case.claim, False, confidence, f'Not supported by the closest passage: "{case.passage}"')
        return Verdict(case.claim, False, confidence, "No passage that supports it was found.")

    async def _compare_with_phrase(self, claim: str, phrase: str, question: str) -> Verdict:
        regression = self.fit[Kind.PHRASE]
        confidence = regression.confidence(await self.read_phrase(claim, phrase, question))
        if confidence >= regression.threshold:
            return Verdict(claim, True, confidence, f'It gives the answer "{phrase}"')
        return Verdict(claim, False, confidence, f'It does not give the answer "{phrase}"')

    async def _by_meaning(self, case: Case, source: Source) -> Case:
        """The case with the sentences that mean most nearly the same, as a translation shares no words."""
        if len(source.sentences) > MAX_SENTENCES_ACROSS:
            raise CellError(
                NullReason.TOO_LONG, f"Across languages, {MAX_SENTENCES_ACROSS} sentences are searched at most."
            )
        claim, *sentences = await together(map(self._meaning, [case.claim, *source.sentences]))
        likeness = [float(sentence @ claim) for sentence in sentences]
        nearest = max(likeness, default=0)
        # Beside a translation, any other sentence only distracts the classifier.
        places = source.nearest(likeness)[: 1 if nearest >= TRANSLATION else None]
        known = case.features | {"meaning": nearest}
        return await self.text_thread.run(self.project, make_case, case.kind, case.claim, source, places, known)

    async def _asserted(self, sentence: str) -> str:
        """All of the sentence, or of a refusal what follows its "but"."""
        if not await self._is_refusal(sentence):
            return sentence
        rest = refusals.after_contrast(sentence)
        return rest and await self._asserted(rest)

    async def _is_refusal(self, sentence: str) -> bool:
        if not refusals.may_be_empty(sentence):
            return False
        direction = await self.threads.run_once(self.project, refusals.find_direction, self.models.meaning)
        return refusals.is_empty(await self._meaning(sentence), direction)

    async def _is_foreign(self, *texts: str) -> bool:
        return needs_multilingual(*await self.languages(*texts))

    async def _meaning(self, sentence: str) -> Vector:
        return await self.threads.run_once(self.project, self.models.meaning, sentence)

    async def _entailment(self, passage: str, claim: str, multilingual: bool) -> Entailment:
        return await self.threads.run_once(
            self.project, self.models.classifiers(multilingual).entailment, passage, claim
        )


def check_length(question: str) -> None:
    if len(question) > MAX_QUESTION_CHARS:
        raise CellError(NullReason.TOO_LONG, f"The question is longer than {MAX_QUESTION_CHARS} characters.")


def _foregone(case: Case) -> Entailment | None:
    """What the classifier ought to say, where the words alone tell."""
    features = case.features
    if case.copied:
        return FOLLOWS
    if features["value_new"] and features["value_changed"] and features["copy"] >= NEAR_COPY:
        return CONTRADICTED
    if case.kind == Kind.ENGLISH and len(key_words(case.claim)) > SHORT_CLAIM_WORDS:
        return OPEN if features["in_passage"] < MIN_OVERLAP else None
    return None


def _is_translation(case: Case, chances: Entailment) -> bool:
    """Across languages the classifier often cannot decide on a plain translation, which the embeddings recognise."""
    follows, left_open, contradicts = map(math.exp, chances)
    undecided = follows < math.exp(LIKELY[0]) and contradicts < EVEN_CHANCE and left_open < SURELY_OPEN
    return undecided and case.features.get("meaning", 0) >= TRANSLATION and not case.features["value_new"]
