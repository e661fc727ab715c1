"""How a file gives the earlier turns."""

import io
import json

import pandas
import pytest
from ragas.dataset_schema import EvaluationDataset, MultiTurnSample
from ragas.messages import AIMessage, HumanMessage, ToolCall, ToolMessage

from evalsvc.scoring.conversation import as_history
from oneshot.datasets.problems import DatasetError
from oneshot.datasets.reader import read_dataset

SAID = (("user", "Can I borrow books?"), ("assistant", "Yes. It's free."))
HISTORY = [{"role": role, "content": content} for role, content in SAID]
ASKED, TOLD = (content for _, content in SAID)
ROW = {"user_input": "How many?", "response": "Ten.", "history": HISTORY}


def read(*rows, **columns):
    return read_dataset(io.BytesIO("\n".join(map(json.dumps, rows)).encode()), columns=columns)


@pytest.mark.parametrize(
    "messages",
    [
        [{"role": "system", "content": "Be brief."}, *HISTORY],
        [{"type": "human", "content": ASKED}, {"type": "ai", "content": TOLD}],
        [{"type": "human", "data": {"content": ASKED}}, {"type": "ai", "data": {"content": TOLD}}],
        [["human", ASKED], ["AI", TOLD]],
        [{"from": "human", "value": ASKED}, {"from": "gpt", "value": TOLD}],
        [{"role": "user", "parts": [{"text": ASKED}]}, {"role": "model", "parts": [TOLD]}],
        [
            {"role": "user", "content": [{"type": "image_url", "image_url": {}}, {"type": "text", "text": ASKED}]},
            {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
            {"role": "tool", "content": {"rows": 3}},
            {"role": "user", "content": [{"type": "tool_result", "content": "3 rows"}]},
            {"role": "assistant", "content": [{"type": "thinking", "text": "Hm."}, {"type": "text", "text": TOLD}]},
        ],
    ],
)
def test_only_what_the_user_and_the_app_said_is_a_turn(messages):
    assert as_history(messages) == SAID


@pytest.mark.parametrize("value", ["Earlier text", ["Hi", "Hello"], [{"role": "editor", "content": "x"}], {"a": 1}, 7])
def test_another_shape_is_only_metadata_with_a_warning(value):
    dataset = read(ROW | {"history": value})

    assert (dataset.rows[0].sample.history, dataset.rows[0].metadata) == ((), {"history": value})
    assert dataset.columns == ["user_input", "response"]
    assert "`history` is not a list of messages" in dataset.warnings[0]


@pytest.mark.parametrize(
    ("format", "write"),
    [
        ("csv", lambda frame, file: frame.to_csv(file)),
        ("csv", lambda frame, file: frame.assign(Chat=frame.Chat.map(json.dumps)).to_csv(file)),
        ("json", lambda frame, file: frame.to_json(file, orient="records")),
        ("xlsx", lambda frame, file: frame.assign(Chat=frame.Chat.map(json.dumps)).to_excel(file)),
        ("parquet", lambda frame, file: frame.to_parquet(file)),
    ],
)
def test_every_format_holds_a_history_under_any_name(format, write):
    write(pandas.DataFrame([ROW, ROW | {"history": []}]).rename(columns={"history": "Chat"}), file := io.BytesIO())

    dataset = read_dataset(file, format=format, columns={"history": "Chat"})

    assert [row.sample.history for row in dataset.rows] == [SAID, ()]
    assert (dataset.rows[0].metadata["history"], dataset.warnings) == (HISTORY, [])


def test_a_history_that_ends_with_the_turn_itself_does_not_give_the_answer_away():
    turn = [{"role": "user", "content": "How many?"}, {"role": "assistant", "content": "Ten."}]

    dataset = read(ROW | {"history": HISTORY + turn}, ROW | {"history": HISTORY + turn[:1]})

    assert [row.sample.history for row in dataset.rows] == [SAID, SAID]


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_a_ragas_multi_turn_row_is_its_last_turn(format, tmp_path):
    messages = [
        HumanMessage(content=ASKED),
        AIMessage(content=TOLD),
        HumanMessage(content="How many?"),
        AIMessage(content="Let me look.", tool_calls=[ToolCall(name="search", args={"for": "limit"})]),
        ToolMessage(content="limit=10"),
        AIMessage(content="Ten."),
    ]
    samples = [MultiTurnSample(user_input=each, reference="10") for each in (messages, messages[:1])]
    getattr(EvaluationDataset(samples), f"to_{format}")(tmp_path / "data")

    answered, unanswered = read_dataset(io.BytesIO((tmp_path / "data").read_bytes()), format=format).rows

    assert (answered.sample.user_input, answered.sample.response, answered.sample.history) == (
        "How many?",
        "Ten.",
        SAID,
    )
    assert answered.metadata["history"] == HISTORY
    assert (unanswered.sample.user_input, unanswered.sample.response, unanswered.sample.history) == (ASKED, "", ())


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ({"user_input": HISTORY[1:]}, "no message from the user"),
        ({"user_input": [{"text": "Why?"}]}, "must be a string, but is a list"),
        ({"user_input": HISTORY * 2, "history": "mine"}, "has a `history` too"),
    ],
)
def test_a_conversation_that_cannot_be_split_is_refused(row, complaint):
    with pytest.raises(DatasetError, match=complaint):
        read(row)
