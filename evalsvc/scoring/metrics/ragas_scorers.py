"""The nine metrics, on Ragas's own classes, prompts and arithmetic.

Ragas makes a metric's calls one after another. Where they do not depend on each other, a scorer first makes them
side by side. Replies are remembered, so Ragas's `ascore` then runs unchanged and sends nothing twice.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from ragas.metrics import collections as ragas
from ragas.metrics.collections.answer_relevancy import util as relevancy
from ragas.metrics.collections.context_precision.util import ContextPrecisionInput, ContextPrecisionOutput
from ragas.metrics.collections.context_relevance.util import ContextRelevanceInput, ContextRelevanceOutput

from evalsvc.scoring.cells import Cell, NullReason
from evalsvc.scoring.concurrency import together
from evalsvc.scoring.errors import CellError
from evalsvc.scoring.evidence import Claim, checked_claims, claim, classified_claims
from evalsvc.scoring.metrics.ragas_adapters import Embeddings, Llm, SampledLlm
from evalsvc.scoring.metrics.ragas_prompts import TypedTemplate, with_typed_prompts
from evalsvc.scoring.refusals import is_bare_refusal

RELEVANCY_SAMPLES = 3

Contexts = list[str]


async def faithfulness(llm: Llm, _: Embeddings, user_input: str, response: str, retrieved_contexts: Contexts) -> Cell:
    metric = with_typed_prompts(ragas.Faithfulness(llm))
    # Some judges find no claim in "I don't know", and others an unsupported one, which would count as invented.
    claims = [] if is_bare_refusal(response) else await metric._create_statements(user_input, response)
    _require_claims(claims, "response")
    value = float(await metric.ascore(user_input, response, retrieved_contexts))
    return Cell(value, evidence={"claims": checked_claims(claims, llm.last_replies[0].statements)})


async def response_relevancy(llm: Llm, embeddings: Embeddings, user_input: str, response: str) -> Cell:
    await embeddings.start(user_input)
    metric = ragas.AnswerRelevancy(SampledLlm(llm, RELEVANCY_SAMPLES), embeddings, strictness=RELEVANCY_SAMPLES)
    value = float(await with_typed_prompts(metric).ascore(user_input, response))
    questions = list(dict.fromkeys(reply.question for reply in llm.last_replies if reply.question))
    return Cell(value, evidence={"questions": questions, "noncommittal": _all_noncommittal(llm.last_replies)})


async def is_noncommittal(llm: Llm, response: str) -> bool:
    """The verdict that `response_relevancy` reaches, from the same call."""
    prompt = TypedTemplate(relevancy.AnswerRelevancePrompt()).to_string(
        relevancy.AnswerRelevanceInput(response=response)
    )
    return _all_noncommittal(await llm.sample(prompt, relevancy.AnswerRelevanceOutput, RELEVANCY_SAMPLES))


def _all_noncommittal(replies: list[relevancy.AnswerRelevanceOutput]) -> bool:
    # Ragas leaves out a sample that has no question.
    counted = [reply for reply in replies if reply.question]
    return all(reply.noncommittal for reply in counted or replies)


class _ContextRelevance(ragas.ContextRelevance):
    llm: Llm
    ratings: tuple[int, ...] = ()

    async def _get_judge_rating(self, prompt_obj: Any, user_input: str, context: str) -> float:
        """Ask for both ratings at once, and let a failure through: Ragas would retry it and then hide its cause."""
        task = ContextRelevanceInput(user_input=user_input, context=context)
        templates = [self.judge1_prompt, self.judge2_prompt]
        replies = await together(self.llm.agenerate(each.to_string(task), ContextRelevanceOutput) for each in templates)
        self.ratings = tuple(reply.rating for reply in replies)
        return self.ratings[templates.index(prompt_obj)]


async def context_relevance(llm: Llm, _: Embeddings, user_input: str, retrieved_contexts: Contexts) -> Cell:
    metric = with_typed_prompts(_ContextRelevance(llm))
    value = float(await metric.ascore(user_input, retrieved_contexts))
    return Cell(value, evidence={"ratings": list(metric.ratings)})


async def noise_sensitivity(
    llm: Llm, _: Embeddings, user_input: str, response: str, retrieved_contexts: Contexts, reference: str
) -> Cell:
    """Only a wrong claim that a context supports can count, so checks that cannot lead to one are left out."""
    metric = with_typed_prompts(ragas.NoiseSensitivity(llm))

    async def split(text: str, column: str) -> list[str]:
        return _require_claims(await metric._decompose_answer_into_statements(text, user_input), column)

    async def supported(statements: list[str], source: str) -> NDArray[np.bool_]:
        return np.array(await metric._evaluate_statement_faithfulness(statements, source), dtype=bool)

    claims = await split(response, "response")
    correct = await supported(claims, reference)
    checked = checked_claims(claims, llm.last_replies[0].statements)

    async def misleading(context: str) -> NDArray[np.bool_]:
        """The claims that the context supports, if it is relevant and one of them is wrong."""
        taken = np.zeros_like(correct) if correct.all() else await supported(claims, context)
        if not (taken & ~correct).any():
            return np.zeros_like(taken)
        return taken & (await supported(await split(reference, "reference"), context)).any()

    taken = np.array(await together(map(misleading, retrieved_contexts))).T
    value = metric._compute_score(
        {
            "ground_truth2answer": correct[np.newaxis],
            "retrieved2answer": taken,
            # Ragas reads from this only which contexts are relevant, and the others were cleared above.
            "retrieved2ground_truth": taken.any(axis=0, keepdims=True),
        }
    )
    for each, contexts in zip(checked, taken, strict=True):
        each["misled_by"] = [] if each["supported"] else np.flatnonzero(contexts).tolist()
    return Cell(value, evidence={"claims": checked})


async def answer_correctness(llm: Llm, embeddings: Embeddings, user_input: str, response: str, reference: str) -> Cell:
    await embeddings.start(response, reference)
    metric = with_typed_prompts(ragas.AnswerCorrectness(llm, embeddings))
    claims, facts = await together(metric._generate_statements(user_input, text) for text in (response, reference))
    # Ragas takes a side with no statements for perfect agreement.
    _require_claims(claims, "response")
    _require_claims(facts, "reference")
    value = float(await metric.ascore(user_input, response, reference))
    [found] = llm.last_replies
    given = classified_claims(found.TP, supported=True) + classified_claims(found.FP, supported=False)
    return Cell(value, evidence={"claims": given, "missing": classified_claims(found.FN, supported=False)})


async def semantic_similarity(_: Llm, embeddings: Embeddings, response: str, reference: str) -> Cell:
    await embeddings.aembed_texts([response, reference])
    return Cell(float(await ragas.SemanticSimilarity(embeddings).ascore(reference, response)))


async def factual_correctness(llm: Llm, _: Embeddings, response: str, reference: str) -> Cell:
    metric = with_typed_prompts(ragas.FactualCorrectness(llm))

    async def check(text: str, against: str) -> list[Claim]:
        claims = await metric._decompose_claims(text)
        return checked_claims(claims, (await metric._verify_claims(claims, against)).statements) if claims else []

    given, expected = await together([check(response, reference), check(reference, response)])
    missing = [each for each in expected if not each["supported"]]
    return Cell(float(await metric.ascore(response, reference)), evidence={"claims": given, "missing": missing})


async def context_precision(
    llm: Llm, _: Embeddings, user_input: str, retrieved_contexts: Contexts, reference: str
) -> Cell:
    metric = with_typed_prompts(ragas.ContextPrecision(llm))
    tasks = [ContextPrecisionInput(question=user_input, context=each, answer=reference) for each in retrieved_contexts]
    replies = await together(llm.agenerate(metric.prompt.to_string(task), ContextPrecisionOutput) for task in tasks)
    value = metric._calculate_average_precision([reply.verdict for reply in replies])
    return Cell(
        value, evidence={"contexts": [{"useful": bool(each.verdict), "reason": each.reason} for each in replies]}
    )


async def context_recall(
    llm: Llm, _: Embeddings, user_input: str, retrieved_contexts: Contexts, reference: str
) -> Cell:
    value = float(await with_typed_prompts(ragas.ContextRecall(llm)).ascore(user_input, retrieved_contexts, reference))
    if np.isnan(value):
        raise _no_claims("reference")
    found = llm.last_replies[0].classifications
    return Cell(value, evidence={"claims": [claim(each.statement, each.attributed, each) for each in found]})


def _require_claims(claims: list[str], column: str) -> list[str]:
    if not claims:
        raise _no_claims(column)
    return claims


def _no_claims(column: str) -> CellError:
    return CellError(NullReason.NO_CLAIMS, f"The judge found no claim in the {column}.")
