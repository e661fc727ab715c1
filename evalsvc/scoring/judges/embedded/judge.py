"""Answers each of Ragas's prompts from its typed input, in the shape that an LLM would."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, create_model
from ragas.metrics.collections.answer_correctness import util as correctness
from ragas.metrics.collections.answer_relevancy import util as relevancy
from ragas.metrics.collections.context_precision import util as precision
from ragas.metrics.collections.context_recall import util as recall
from ragas.metrics.collections.context_relevance import util as relevance
from ragas.metrics.collections.factual_correctness import util as factual
from ragas.metrics.collections.faithfulness import util as faithfulness
from ragas.metrics.collections.noise_sensitivity import util as noise

from evalsvc.scoring.conversation import FollowUp, Message
from evalsvc.scoring.conversation.standalone_prompt import Turn
from evalsvc.scoring.judges.base import Caller, Prompt, Reply
from evalsvc.scoring.judges.embedded.classifiers import Models
from evalsvc.scoring.judges.embedded.examiner import Examiner, Verdict
from evalsvc.scoring.judges.embedded.fit import load_fit
from evalsvc.scoring.judges.embedded.follow_ups import may_be_small_talk
from evalsvc.scoring.judges.embedded.network import Network
from evalsvc.scoring.judges.embedded.rating import LENIENT, STRICT, rate
from evalsvc.scoring.judges.embedded.threads import ModelThreads

Fields = dict[str, Any]


class EmbeddedJudge:
    def __init__(self, model_dir: Path | None) -> None:
        self.models = Models(lambda model: Network(model, model_dir))
        self.fit = load_fit()
        self._threads = ModelThreads("judge")
        self._text_thread = ModelThreads("text", threads=1)

    async def ask(self, prompt: Prompt, reply_type: type[Reply], caller: Caller, count: int = 1) -> list[Reply]:
        """Nothing is sampled, so the `count` replies are equal."""
        caller.usage.judge_calls += 1
        examiner = Examiner(self.models, self.fit, self._threads, self._text_thread, caller.project)
        fields = await _answer(prompt, examiner, caller.follow_up)
        return [_reply(reply_type, fields) for _ in range(count)]

    async def aclose(self) -> None:
        self._threads.close()
        self._text_thread.close()


def _reply(reply_type: type[Reply], fields: Fields) -> Reply:
    """Ragas's verdicts have no place for a confidence, so they are of a subclass that has."""
    for name, field in reply_type.model_fields.items():
        for item_type in get_args(field.annotation):
            if issubclass(item_type, BaseModel):
                fields = fields | {name: [_with_confidence(item_type)(**item) for item in fields[name]]}
    return reply_type.model_validate(fields)


@cache
def _with_confidence(item_type: type[BaseModel]) -> type[BaseModel]:
    return create_model(item_type.__name__, __base__=item_type, confidence=(float, ...))


async def _answer(prompt: Prompt, examiner: Examiner, follow_up: FollowUp | None) -> Fields:
    match task := prompt.task:
        case Turn():
            history = tuple(Message(each.role, each.content) for each in task.history)
            question = await examiner.rewrite(task.last_message, history)
            return {"question": question, "small_talk": may_be_small_talk(task.last_message)}
        case faithfulness.StatementGeneratorInput() | correctness.StatementGeneratorInput():
            return {"statements": await examiner.claims(task.answer, task.question)}
        case noise.StatementGeneratorInput():
            return {"statements": await examiner.claims(task.text, task.question)}
        case factual.ClaimDecompositionInput():
            return {"claims": await examiner.claims(task.response)}
        case faithfulness.NLIStatementInput():
            return {"statements": _listed(await examiner.verify(task.statements, task.context))}
        case factual.NLIStatementInput() | noise.StatementFaithfulnessInput():
            return {"statements": _listed(await examiner.compare(task.statements, task.context))}
        case recall.ContextRecallInput():
            claims = await examiner.claims(task.answer, task.question)
            return {"classifications": _listed(await examiner.verify(claims, task.context), "attributed")}
        case precision.ContextPrecisionInput():
            return await _usefulness(task, examiner)
        case correctness.CorrectnessClassifierInput():
            return await _classification(task, examiner)
        case relevance.ContextRelevanceInput():
            thresholds = LENIENT if prompt.template is relevance.ContextRelevanceJudge1Prompt else STRICT
            return {"rating": await rate(examiner, task.user_input, task.context, thresholds, follow_up)}
        case relevancy.AnswerRelevanceInput():
            # No model here writes questions. The response stands in for the question that it answers.
            return {"question": task.response, "noncommittal": int(await examiner.is_noncommittal(task.response))}
    raise TypeError(f"The embedded judge has no answer to a {type(task).__name__}.")


async def _usefulness(task: precision.ContextPrecisionInput, examiner: Examiner) -> Fields:
    claims = await examiner.claims(task.answer, task.question)
    if claim := await examiner.first_supported(claims, task.context):
        return {"verdict": 1, "reason": f'It supports "{claim}"'}
    return {"verdict": 0, "reason": "It supports none of the reference's claims."}


async def _classification(task: correctness.CorrectnessClassifierInput, examiner: Examiner) -> Fields:
    given = await examiner.compare(task.answer, "\n".join(task.ground_truth), task.question)
    expected = await examiner.compare(task.ground_truth, "\n".join(task.answer), task.question)
    return {
        "TP": _listed(verdict for verdict in given if verdict.supported),
        "FP": _listed(verdict for verdict in given if not verdict.supported),
        "FN": _listed(verdict for verdict in expected if not verdict.supported),
    }


def _listed(verdicts: Iterable[Verdict], field: str = "verdict") -> list[Fields]:
    return [vars(each) | {field: int(each.supported)} for each in verdicts]
