"""Predicts what a dataset will cost at an LLM judge, without calling one or loading Ragas."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from evalsvc.scoring.planner import reason_not_to_judge
from evalsvc.scoring.samples import Sample, Usage

CHARS_PER_TOKEN = 4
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
SHORT_REPLY_CHARS = 100
# How often noise sensitivity goes on to check a context. It stops if the answer takes nothing wrong from it.
CHECKS_ANSWER = 0.9
CHECKS_REFERENCE = 0.35


@dataclass(frozen=True)
class Call:
    """Equal calls are made once."""

    prompt: str
    inputs: tuple[str, ...]
    reply_chars: int = SHORT_REPLY_CHARS
    chance: float = 1


def estimate_usage(samples: Iterable[Sample], metrics: Collection[str]) -> Usage:
    judged = (sample.judged for sample in samples)
    cells = [(sample, metric) for sample in judged for metric in metrics if not reason_not_to_judge(sample, metric)]
    calls = {call for cell in cells for call in _calls(*cell)}
    embedded = {text for cell in cells for text in _embedded(*cell)}
    return Usage(
        judge_calls=round(sum(call.chance for call in calls)),
        prompt_tokens=round(sum(call.chance * (PROMPT_TOKENS[call.prompt] + _tokens(call.inputs)) for call in calls)),
        completion_tokens=round(sum(call.chance * call.reply_chars for call in calls) / CHARS_PER_TOKEN),
        embedding_tokens=round(_tokens(embedded)),
    )


def _calls(sample: Sample, metric: str) -> Iterator[Call]:
    question, answer, reference = sample.user_input, sample.response or "", sample.reference or ""
    contexts = sample.retrieved_contexts
    match metric:
        case "faithfulness":
            yield Call("split", (question, answer), len(answer))
            yield _verdicts("verify", answer, *contexts)
        case "response_relevancy":
            yield Call("question", (answer,), 3 * SHORT_REPLY_CHARS)
        case "context_relevance":
            yield from (Call(prompt, (question, *contexts), len('{"rating": 2}')) for prompt in ("rate", "rate again"))
        case "answer_correctness":
            yield from (Call("split", (question, text), len(text)) for text in (answer, reference))
            yield Call("classify", (question, answer, reference), VERDICT_LENGTH * (len(answer) + len(reference) // 2))
        case "factual_correctness":
            for text, other in ((answer, reference), (reference, answer)):
                yield Call("decompose", (text,), len(text))
                yield _verdicts("verify claims", text, other)
        case "noise_sensitivity":
            yield Call("noise split", (question, answer), len(answer))
            yield _verdicts("noise verify", answer, reference)
            if answer.split() != reference.split():
                yield Call("noise split", (question, reference), len(reference), 2 * CHECKS_REFERENCE)
                for context in contexts:
                    yield _verdicts("noise verify", answer, context, chance=CHECKS_ANSWER)
                    yield _verdicts("noise verify", reference, context, chance=CHECKS_REFERENCE)
        case "context_precision":
            yield from (Call("useful", (question, context, reference)) for context in contexts)
        case "context_recall":
            yield _verdicts("attribute", reference, question, *contexts)


def _verdicts(prompt: str, claims: str, *sources: str, chance: float = 1) -> Call:
    return Call(prompt, (claims, *sources), VERDICT_LENGTH * len(claims), chance)


def _embedded(sample: Sample, metric: str) -> tuple[str, ...]:
    answer = sample.response or ""
    if metric == "response_relevancy":
        # The start of the answer stands in for the question that the judge will write from it.
        return sample.user_input, answer[:SHORT_REPLY_CHARS]
    return (answer, sample.reference or "") if metric in ("answer_correctness", "semantic_similarity") else ()


def _tokens(texts: Iterable[str]) -> float:
    return sum(map(len, texts)) / CHARS_PER_TOKEN
