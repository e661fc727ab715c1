"""Rates how relevant a context is to a question."""

from itertools import product

from evalsvc.scoring.conversation import FollowUp
from evalsvc.scoring.judges.embedded import follow_ups
from evalsvc.scoring.judges.embedded.examiner import Examiner, check_length
from evalsvc.scoring.judges.embedded.language import ENGLISH, languages_in, needs_multilingual
from evalsvc.scoring.judges.embedded.passages import split_passages
from evalsvc.scoring.judges.embedded.words import overlap

# The relevance scores from which a context is rated 1 and 2. Ragas averages two ratings, so a lenient and a strict
# one give five levels. The four scores cut a sample of passages, half of them relevant, into fifths.
LENIENT = (-3.0, 5.0)
STRICT = (1.5, 7.5)
# The multilingual model scores a passage lower when the question is in another language.
ACROSS_ALLOWANCE = 3.0
# The models learnt from search queries, and score a passage lower for a chat message.
FOLLOW_UP_ALLOWANCE = 5.0
# With this share of its words in a passage, a question is taken to be in the passage's language.
SAME_LANGUAGE_OVERLAP = 0.4
# Of the previous question, which must fit the model's window in any script.
MAX_EARLIER_CHARS = 300


async def rate(
    examiner: Examiner, question: str, context: str, thresholds: tuple[float, float], follow_up: FollowUp | None = None
) -> int:
    """Rate a context by its best passage: 0 is irrelevant, 1 partly relevant and 2 relevant."""
    check_length(question)
    readings = follow_ups.readings(question, follow_up.message) if follow_up else [question]
    partly_relevant, relevant = thresholds
    rating = 0
    passages = await examiner.text_thread.run(examiner.project, split_passages, context)
    # An English web page has its "Vea esta página en español", which is no reason to load another model.
    languages = await examiner.text_thread.run(examiner.project, languages_in, "\n".join(passages))
    is_english = languages == {ENGLISH}
    for reading, passage in product(readings, passages):
        score = await _relevance(examiner, reading, passage, is_english)
        if follow_up and partly_relevant - FOLLOW_UP_ALLOWANCE <= score < relevant:
            score += await _allowance(examiner, score, follow_up.asked_before, passage, is_english)
        if score >= relevant:
            return 2
        rating = max(rating, int(score >= partly_relevant))
    return rating


async def _allowance(examiner: Examiner, score: float, asked_before: str, passage: str, is_english: bool) -> float:
    """Zero for a passage that fits the previous question far better: the search may have stayed with that."""
    if not asked_before:
        return FOLLOW_UP_ALLOWANCE
    earlier_score = await _relevance(examiner, asked_before[-MAX_EARLIER_CHARS:], passage, is_english)
    return FOLLOW_UP_ALLOWANCE if earlier_score < score + FOLLOW_UP_ALLOWANCE else 0


async def _relevance(examiner: Examiner, question: str, passage: str, is_english: bool) -> float:
    asked, told = await examiner.languages(question, passage)
    if told and is_english:
        told = ENGLISH
    # A question that is mostly a name or a title only looks foreign.
    if told and asked != told and overlap(question, passage) >= SAME_LANGUAGE_OVERLAP:
        asked = told
    classifiers = examiner.models.classifiers(needs_multilingual(asked, told))
    score = await examiner.threads.run_once(examiner.project, classifiers.relevance, question, passage)
    return score + ACROSS_ALLOWANCE if asked and told and asked != told else score
