"""The calls that each of Ragas's metrics is expected to make for a sample."""

from collections.abc import Iterator

from evalsvc.scoring.metrics.metric import SHORT_REPLY_CHARS, Call
from evalsvc.scoring.samples import Sample

# The tokens in each of Ragas's prompts before any input is added.
PROMPT_TOKENS = {
    "split": 422,
    "verify": 776,
    "question": 433,
    "rate": 480,
    "rate again": 484,
    "classify": 1364,
    "decompose": 391,
    "verify claims": 763,
    "noise split": 410,
    "noise verify": 726,
    "useful": 1008,
    "attribute": 1423,
}
# A verdict repeats its claim and adds a reason.
VERDICT_LENGTH = 2
# How often noise sensitivity goes on to check a context. It stops if the answer takes nothing wrong from it.
CHECKS_ANSWER = 0.9
CHECKS_REFERENCE = 0.35


def faithfulness(sample: Sample) -> Iterator[Call]:
    answer = sample.response or ""
    yield _call("split", sample.user_input, answer, reply_chars=len(answer))
    yield _verdicts("verify", answer, *sample.retrieved_contexts)


def response_relevancy(sample: Sample) -> Iterator[Call]:
    yield _call("question", sample.response or "", reply_chars=3 * SHORT_REPLY_CHARS)


def context_relevance(sample: Sample) -> Iterator[Call]:
    for prompt in ("rate", "rate again"):
        yield _call(prompt, sample.user_input, *sample.retrieved_contexts, reply_chars=len('{"rating": 2}'))


def noise_sensitivity(sample: Sample) -> Iterator[Call]:
    question, (answer, reference) = sample.user_input, answer_and_reference(sample)
    yield _call("noise split", question, answer, reply_chars=len(answer))
    yield _verdicts("noise verify", answer, reference)
    if answer.split() != reference.split():
        yield _call("noise split", question, reference, reply_chars=len(reference), chance=2 * CHECKS_REFERENCE)
        for context in sample.retrieved_contexts:
            yield _verdicts("noise verify", answer, context, chance=CHECKS_ANSWER)
            yield _verdicts("noise verify", reference, context, chance=CHECKS_REFERENCE)


def answer_correctness(sample: Sample) -> Iterator[Call]:
    question, (answer, reference) = sample.user_input, answer_and_reference(sample)
    yield from (_call("split", question, text, reply_chars=len(text)) for text in (answer, reference))
    yield _call(
        "classify", question, answer, reference, reply_chars=VERDICT_LENGTH * (len(answer) + len(reference) // 2)
    )


def factual_correctness(sample: Sample) -> Iterator[Call]:
    answer, reference = answer_and_reference(sample)
    for text, other in ((answer, reference), (reference, answer)):
        yield _call("decompose", text, reply_chars=len(text))
        yield _verdicts("verify claims", text, other)


def context_precision(sample: Sample) -> Iterator[Call]:
    for context in sample.retrieved_contexts:
        yield _call("useful", sample.user_input, context, sample.reference or "")


def context_recall(sample: Sample) -> Iterator[Call]:
    yield _verdicts("attribute", sample.reference or "", sample.user_input, *sample.retrieved_contexts)


def question_and_its_echo(sample: Sample) -> tuple[str, str]:
    """The start of the answer stands in for the question that the judge will write from it."""
    return sample.user_input, (sample.response or "")[:SHORT_REPLY_CHARS]


def answer_and_reference(sample: Sample) -> tuple[str, str]:
    return sample.response or "", sample.reference or ""


def _verdicts(prompt: str, claims: str, *sources: str, chance: float = 1) -> Call:
    return _call(prompt, claims, *sources, reply_chars=VERDICT_LENGTH * len(claims), chance=chance)


def _call(prompt: str, *inputs: str, reply_chars: int = SHORT_REPLY_CHARS, chance: float = 1) -> Call:
    return Call(prompt, PROMPT_TOKENS[prompt], inputs, reply_chars, chance)
