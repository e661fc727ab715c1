"""A provider's LLM as the judge."""

import math
from collections import defaultdict
from contextlib import suppress
from functools import partial

from pydantic import BaseModel
from ragas.metrics.collections.answer_relevancy.util import AnswerRelevanceInput, AnswerRelevancePrompt

from evalsvc.scoring.cells import NullReason
from evalsvc.scoring.config import Endpoint
from evalsvc.scoring.errors import CellError
from evalsvc.scoring.judges.base import Caller, Prompt, Reply
from evalsvc.scoring.judges.provider.completions import BROKEN_OFF, CUT_OFF, FILTERED, Choice, Completion
from evalsvc.scoring.judges.provider.connection import Connection
from evalsvc.scoring.judges.provider.dialect import Call, Dialect, Option, Parameters
from evalsvc.scoring.judges.provider.faults import DiscardedReplyError, FailedError, TooLongError
from evalsvc.scoring.judges.provider.limiter import FairLimiter
from evalsvc.scoring.judges.provider.options import (
    FIRST_LIMIT,
    LAST_LIMIT,
    LIMIT_NAMES,
    SAMPLING,
    Format,
    reply_format,
    samples,
)
from evalsvc.scoring.judges.provider.replies import InvalidReplyError, UnreadableReplyError, read_reply
from evalsvc.scoring.judges.provider.retries import Retrier, RetryPolicy
from evalsvc.scoring.judges.provider.tokens import Tokens

SETTINGS = "EVALSVC_JUDGE"
# Some servers take a format and then ignore it, or garble the reply. Each unreadable reply moves a call one step on.
FORMATS = (Format.SCHEMA, Format.SCHEMA, Format.JSON, Format.NONE, Format.NONE)
MAX_INVALID_REPLIES = len(FORMATS)
# A schema is put to the test once this many calls have been answered only without it.
RESCUES_BEFORE_TEST = 3
# Ollama keeps at least half of its window, which is rarely under 2,048 tokens. A lower count is just a bad count.
FEWEST_TOKENS_KEPT = 1024
# Prose has about four.
MOST_CHARACTERS_A_TOKEN = 6
PROBE_TASK = AnswerRelevanceInput(response="Water boils at 100 degrees Celsius.")
PROBE = AnswerRelevancePrompt().to_string(PROBE_TASK)
PROBE_FORMAT = reply_format(AnswerRelevancePrompt.output_model)
PROBE_OPTIONS = [PROBE_FORMAT, *SAMPLING, FIRST_LIMIT]


class ProviderJudge:
    def __init__(self, endpoint: Endpoint, limiter: FairLimiter, retries: RetryPolicy) -> None:
        settings = endpoint.settings or SETTINGS
        self._connection = Connection(endpoint, settings, retries.timeout)
        self._dialect = Dialect(Retrier(limiter, retries), settings)
        self.refused = self._dialect.refused
        # For each limit on the reply, the length of the shortest prompt that left no room for it.
        self._no_room_from: defaultdict[int, float] = defaultdict(lambda: math.inf)
        self._schema_has_worked = False
        self._rescues = 0

    async def ask(self, prompt: Prompt, reply_type: type[Reply], caller: Caller, count: int = 1) -> list[Reply]:
        await self._test_schema_if_in_doubt(caller)
        replies: list[Reply] = []
        limit, strictest, invalid, unreadable = FIRST_LIMIT, Format.SCHEMA, 0, 0
        # Some providers ignore `n`, so this also asks again for the samples that they left out.
        while missing := count - len(replies):
            several = [samples(missing)] if missing > 1 else []
            options = [*several, reply_format(reply_type, strictest), *SAMPLING, limit]
            choices = (await self._call(prompt, options, caller))[:missing]
            valid, failed, error = _read_choices(choices, prompt.task, reply_type)
            replies += valid
            if error is None:
                continue
            _require_willing(failed)
            if any(choice.ended(CUT_OFF) for choice in failed):
                if limit is LAST_LIMIT:
                    raise CellError(NullReason.TOO_LONG, "The judge's reply was cut off at its token limit.")
                # It may be the schema that kept the model from stopping.
                limit, strictest = LAST_LIMIT, max(strictest, Format.JSON)
                continue
            if (invalid := invalid + 1) == MAX_INVALID_REPLIES:
                raise CellError(NullReason.INVALID_REPLY, f"After {invalid} tries, the judge's reply {error}.")
            unreadable += isinstance(error, UnreadableReplyError)
            strictest = FORMATS[unreadable]
        if strictest is Format.SCHEMA:
            self._schema_has_worked = True
        else:
            self._rescues += 1
        return replies

    async def aclose(self) -> None:
        await self._connection.aclose()

    async def _test_schema_if_in_doubt(self, caller: Caller) -> None:
        """Otherwise a server that garbles every reply under a schema would be paid three times for each call."""
        if self._schema_has_worked or self._rescues < RESCUES_BEFORE_TEST:
            return
        self._rescues = 0
        with suppress(CellError):
            choices = await self._call(PROBE, PROBE_OPTIONS, caller)
            valid, _, _ = _read_choices(choices, PROBE_TASK, AnswerRelevancePrompt.output_model)
            self._schema_has_worked |= bool(valid)
            if not self._schema_has_worked:
                await self._dialect.give_up_best_form(PROBE_FORMAT)

    async def _call(self, prompt: str, options: list[Option], caller: Caller) -> list[Choice]:
        call = Call(options, partial(self._probe, caller), PROBE_OPTIONS, caller.project)
        return await self._dialect.call(partial(self._complete, prompt, caller), call)

    async def _probe(self, caller: Caller, parameters: Parameters) -> None:
        with suppress(TooLongError):
            await self._complete(PROBE, caller, parameters)

    async def _complete(self, prompt: str, caller: Caller, parameters: Parameters) -> list[Choice]:
        """Some servers count the reply's limit against the context window, where the prompt alone may fit."""
        unlimited = {name: value for name, value in parameters.items() if name not in LIMIT_NAMES}
        limit = next((parameters[name] for name in LIMIT_NAMES if name in parameters), None)
        if limit is None or len(prompt) >= self._no_room_from[limit]:
            return await self._post(prompt, caller, unlimited)
        with suppress(TooLongError):
            return await self._post(prompt, caller, parameters)
        choices = await self._post(prompt, caller, unlimited)
        self._no_room_from[limit] = min(self._no_room_from[limit], len(prompt))
        return choices

    async def _post(self, prompt: str, caller: Caller, parameters: Parameters) -> list[Choice]:
        def bill(tokens: Tokens) -> None:
            caller.usage.prompt_tokens += tokens.read
            caller.usage.completion_tokens += tokens.written
            _require_whole_prompt(prompt, tokens.read)

        caller.usage.judge_calls += 1
        request = {"messages": [{"role": "user", "content": prompt}], **parameters}
        try:
            completion = await self._connection.post("/chat/completions", request, Completion, bill)
        except DiscardedReplyError as error:
            return [Choice(message={"content": error.text}, finish_reason="length" if error.cut_off else None)]
        if all(choice.ended(BROKEN_OFF) for choice in completion.choices):
            raise FailedError("broke off its reply with an error")
        return completion.choices


def _require_whole_prompt(prompt: str, tokens_read: int) -> None:
    """Ollama cuts a prompt that overflows its window and answers all the same. Only the token count shows it."""
    if FEWEST_TOKENS_KEPT <= tokens_read < len(prompt) / MOST_CHARACTERS_A_TOKEN and tokens_read < len(prompt.split()):
        raise CellError(
            NullReason.TOO_LONG,
            f"The provider read only {tokens_read:,} tokens of a longer prompt. Its context window is too small.",
        )


def _require_willing(choices: list[Choice]) -> None:
    """Asking again would be paid for, and end the same way."""
    if any(choice.is_refusal for choice in choices):
        raise CellError(NullReason.JUDGE_ERROR, "The model refused to judge this text.")
    if any(choice.ended(FILTERED) for choice in choices):
        raise CellError(NullReason.JUDGE_ERROR, "The provider's content filter withheld the reply.")


def _read_choices(
    choices: list[Choice], task: BaseModel, reply_type: type[Reply]
) -> tuple[list[Reply], list[Choice], InvalidReplyError | None]:
    """Return the valid replies, the other choices, and what is wrong with the last of those."""
    replies, failed, last_error = [], [], None
    for choice in choices:
        try:
            replies.append(read_reply(choice.text, task, reply_type))
        except InvalidReplyError as error:
            failed.append(choice)
            last_error = error
    return replies, failed, last_error
