import codecs
import gzip
import io
import json
from dataclasses import asdict

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given, settings
from hypothesis import strategies as st

from evalsvc.core.files.limits import MAX_BYTES, MAX_ROWS, MAX_VALUES
from evalsvc.scoring.columns import COLUMNS
from evalsvc.scoring.samples import Sample
from oneshot.datasets.fields import MAX_CONTEXTS
from oneshot.datasets.formats.values import MAX_DEPTH
from oneshot.datasets.problems import DatasetError
from oneshot.datasets.reader import read_dataset
from oneshot.datasets.rows import DatasetRow

ROW = '{"user_input":"q","response":"a"}'
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]


def row(extra):
    return ROW.removesuffix("}") + "," + extra + "}"


def read(content):
    return read_dataset(io.BytesIO(content if isinstance(content, bytes) else content.encode()))


def refusal(content):
    with pytest.raises(DatasetError) as caught:
        read(content)
    return caught.value


def only_problem(content):
    [problem] = refusal(content).problems
    return problem


def places(error):
    return [(problem.line, problem.column) for problem in error.problems]


def test_a_row_is_a_sample_and_its_other_columns():
    dataset = read(row('"reference":"r","Tags":{"n":[1,2.5,true,null]},"retrieved_contexts":["c","d"]'))
    assert dataset.rows == [DatasetRow(Sample("q", "a", ("c", "d"), "r"), {"Tags": {"n": [1, 2.5, True, None]}})]
    assert dataset.columns == ["user_input", "response", "retrieved_contexts", "reference"]
    assert dataset.warnings == []


def test_an_upload_is_left_open_and_rewound():
    upload = SimpleUploadedFile("a.jsonl", ROW.encode())
    upload.read(5)
    assert len(read_dataset(upload).rows) == 1
    assert upload.read() == ROW.encode()


@pytest.mark.parametrize("empty", ["null", '""', "[]"])
def test_an_optional_column_is_detected_only_if_some_row_fills_it(empty):
    blank = row(f'"reference":{empty},"retrieved_contexts":{empty}')
    assert read(blank).rows[0].sample == Sample("q", "a")
    assert read(blank).columns == ["user_input", "response"]
    assert read(blank + "\n" + row('"reference":"r"')).columns == ["user_input", "response", "reference"]


def test_an_empty_question_and_response_are_valid():
    dataset = read('{"user_input":"","response":""}')
    assert dataset.rows[0].sample == Sample("", "")
    assert dataset.columns == ["user_input", "response"]


def test_column_names_match_in_any_case_and_with_outer_spaces():
    assert read('{" User_Input ":"q","RESPONSE":"a","Reference\\t":"r"}').rows == [
        DatasetRow(Sample("q", "a", (), "r"), {})
    ]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_files_saved_on_windows(encoding):
    assert read((ROW + "\r\n").encode(encoding)).rows == [DatasetRow(Sample("q", "a"), {})]


def test_joined_files_may_each_bring_a_byte_order_mark():
    assert len(read((ROW + "\n").encode("utf-8-sig") * 3).rows) == 3


@pytest.mark.parametrize("separator", ["\u2028", "\u2029", "\x85"])
def test_unicode_line_separators_stay_inside_their_row(separator):
    [only] = read(f'{{"user_input":"q","response":"a{separator}b"}}').rows
    assert only.sample.response == f"a{separator}b"


def test_bytes_that_do_not_decode_are_reported_with_the_encoding():
    problem = only_problem((ROW + "\n" + row('"reference":"café"')).encode("cp1252"))
    assert problem.line == 2
    assert "not valid UTF-8" in problem.message
    assert "not valid UTF-16" in only_problem(ROW.encode("utf-16")[:-1]).message
    assert "not valid UTF-8" in str(refusal(gzip.compress(ROW.encode(), mtime=0)))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_blank_lines_are_skipped_but_counted(ending):
    assert only_problem(ending * 100_000 + ROW + ending + " \t" + ending + "7").line == 100_003


@pytest.mark.parametrize("content", [b"", b"\n \r\n", codecs.BOM_UTF8, codecs.BOM_UTF16])
def test_an_empty_file(content):
    assert str(refusal(content)).startswith("The file is empty;")


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (f"[{ROW},{ROW}]", "JSON array"),
        (f"[{ROW},\n{ROW}]", "JSON array"),
        (json.dumps([json.loads(ROW)] * 30, indent=2), "JSON array"),
        (json.dumps(json.loads(ROW), indent=2), "indented JSON"),
        ("user_input,response\nq,a\n", "CSV"),
        ('"user_input";"response"\n"q";"a"\n', "CSV"),
        ("user_input\tresponse\nq\ta\n", "CSV"),
    ],
)
def test_another_format_is_named_once(content, named):
    assert named in only_problem(content).message


@pytest.mark.parametrize("first", ["[1, 2]", "Results, May"])
def test_one_bad_first_line_is_not_taken_for_another_format(first):
    assert places(refusal(f"{first}\n{ROW}\nnull")) == [(1, None), (3, None)]


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("  " + ROW + ",", "character 36; remove the comma"),
        (ROW + ROW, "nothing may follow"),
        (ROW[:-1], "ends too early"),
        (ROW[:-2], "ends too early"),
        (ROW.replace('"', "'"), "double quotes"),
        (row('"x":None'), "write null"),
        (row('"x":"a\tb"'), "control character"),
        (row('"x":"C:\\data"'), "backslash"),
        (row('"x":"a "b" c"'), "quote inside text"),
        (row(""), "comma before the closing bracket"),
        (row('"x":[1, ]'), "comma before the closing bracket"),
        ("// exported in May", "remove the comment"),
        ("```", "code fence"),
        ("some words", "one object"),
        ('"text"', "is a string, not an object"),
    ],
)
def test_a_malformed_line_comes_with_advice(line, advice):
    problem = only_problem(ROW + "\n" + line)
    assert (problem.line, problem.column) == (2, None)
    assert advice in problem.message


def test_older_required_names_are_refused_with_the_new_name():
    error = refusal('{"question":"q","answer":"a"}')
    assert places(error) == [(1, "user_input"), (1, "response")]
    assert "rename `answer` to `response`" in error.problems[1].message
    assert str(error) == (
        "Line 1: the required column `user_input` is missing; rename `question` to `user_input`,"
        " or add `--column user_input=question --column response=answer` (the first of 2 problems)."
    )


def test_the_flags_for_a_spreadsheets_own_names_do_not_pass_over_its_contexts():
    message = refusal('{"Customer question":"q","Bot reply":"a","KB article":"c"}').problems[0].message

    assert "--column 'user_input=Customer question' --column 'response=Bot reply'`." in message
    assert message.endswith("one of `KB article`, also add `--column retrieved_contexts=NAME`.")


@pytest.mark.parametrize(("contexts", "reference"), [("contexts", "ground_truth"), ("Retrieved Context", "references")])
def test_older_optional_names_earn_one_warning_each(contexts, reference):
    dataset = read((row(f'"{contexts}":["c"],"{reference}":"g"') + "\n") * 3)
    assert dataset.columns == ["user_input", "response"]
    assert dataset.rows[0].metadata == {contexts: ["c"], reference: "g"}
    first, second = dataset.warnings
    assert f"rename `{contexts}` to `retrieved_contexts`" in first
    assert f"rename `{reference}` to `reference`" in second


def test_an_older_name_beside_the_new_one_is_plain_metadata():
    assert read(row('"question":"x","ground_truth":"g","reference":"r"')).warnings == []


def test_a_null_required_column_is_missing():
    problem = only_problem('{"user_input":"q","response":null}')
    assert problem.column == "response"
    assert "missing" in problem.message


def test_wrong_types_name_the_line_the_column_and_both_types():
    lines = [ROW] * 8
    lines[2] = row("\"retrieved_contexts\":\"['a', 'b']\"")
    lines[6] = row('"retrieved_contexts":[{"page_content":"a"}]')
    lines[7] = '{"user_input":4,"response":[],"reference":false}'
    error = refusal("\n".join(lines))
    assert places(error)[:2] == [(3, "retrieved_contexts"), (7, "retrieved_contexts")]
    assert [problem.message.split(";")[0] for problem in error.problems] == [
        "`retrieved_contexts` must be a list of strings, but is a string",
        "`retrieved_contexts` must be a list of strings, but item 1 is an object",
        "`user_input` must be a string, but is a number",
        "`response` must be a string, but is a list",
        "`reference` must be a string, but is a boolean",
    ]


@pytest.mark.parametrize("column", ["reference", "score"])
@pytest.mark.parametrize("value", ["NaN", "-Infinity", "1e999", '{"a":[NaN]}', "9" * 309, "9" * 5000], ids=len)
def test_numbers_that_strict_json_cannot_hold_are_refused(column, value):
    problem = only_problem(row(f'"{column}":{value}'))
    assert (problem.line, problem.column) == (1, column)
    assert "write null" in problem.message


def test_a_long_integer_id_stays_exact():
    assert read(row(f'"id":{2**127 + 1}')).rows[0].metadata == {"id": 2**127 + 1}


def test_nul_and_half_surrogates_are_replaced_everywhere():
    [only] = read(row(r'"retrieved_contexts":["Refund\u0000 in"],"k\u0000":{"\ud800":["\udc80","\ud83d\ude00"]}')).rows
    assert only.sample.retrieved_contexts == ("Refund\ufffd in",)
    assert only.metadata == {"k\ufffd": {"\ufffd": ["\ufffd", "😀"]}}


@pytest.mark.parametrize(
    ("extra", "column"),
    [
        ('"response":"b"', "response"),
        ('" Response":"b"', "response"),
        ('"id":1,"id":2', "id"),
        (r'"k\u0000":1,"k\ud800":2', "k\ufffd"),
        ('"tags":[{"a":1,"a":2}]', "tags"),
    ],
)
def test_a_repeated_name_is_refused(extra, column):
    problem = only_problem(row(extra))
    assert problem.column == column
    assert "twice" in problem.message


def test_other_columns_that_differ_in_case_are_both_kept():
    assert read(row('"id":1,"ID":2')).rows[0].metadata == {"id": 1, "ID": 2}


def test_the_nesting_limit():
    def nested(levels):
        return row('"x":' + "[" * (levels - 1) + "]" * (levels - 1))

    assert len(read(nested(MAX_DEPTH)).rows) == 1
    for levels in (MAX_DEPTH + 1, 100_000):
        assert f"more than {MAX_DEPTH} levels" in only_problem(nested(levels)).message


def test_the_row_limit():
    assert len(read((ROW + "\n\n") * MAX_ROWS).rows) == 4000
    problem = only_problem((ROW + "\n") * (MAX_ROWS + 50))
    assert problem.line == 4001
    assert "more than 4000 rows" in problem.message


def test_the_column_limit():
    extras = [f'"c{index}":0' for index in range(999)]
    assert len(read(row(",".join(extras[1:]))).rows[0].metadata) == 998
    assert "more than 1000 columns" in only_problem(row(",".join(extras))).message


def test_the_context_limit():
    def contexts(count):
        return row('"retrieved_contexts":' + json.dumps(["c"] * count))

    assert len(read(contexts(MAX_CONTEXTS)).rows[0].sample.retrieved_contexts) == 1000
    assert "has 1001 contexts" in only_problem(contexts(MAX_CONTEXTS + 1)).message


def test_the_value_limit_does_not_count_punctuation_in_text():
    assert "5,000,000 JSON values" in only_problem(row('"x":[' + "0," * MAX_VALUES + "0]")).message
    assert len(read(row(r'"path":"C:\\","x":"\"' + "," * MAX_VALUES + '"')).rows) == 1


def test_the_size_limit():
    full = ROW.encode().ljust(MAX_BYTES, b"\n")
    assert len(read(full).rows) == 1
    assert "larger than 50 MiB" in only_problem(full + b"\n").message


def test_problems_are_few_and_short_whatever_the_input():
    error = refusal(row(",".join(f'"{index}{"n" * 5000}":NaN' for index in range(50))))
    assert len(error.problems) == 20
    assert max(len(problem.message) + len(problem.column) for problem in error.problems) < 250
    assert str(error).endswith("(the first of 50 problems, of which 30 are not listed).")


def assert_storable(value):
    text = json.dumps(value, allow_nan=False, ensure_ascii=False)
    assert b"\\u0000" not in text.replace("\\\\", "").encode()


def json_values(text, numbers):
    return st.recursive(
        st.none() | st.booleans() | st.integers() | numbers | text,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(text, inner, max_size=3),
        max_leaves=6,
    )


good_text = st.text(st.characters(codec="utf-8", exclude_characters="\x00"), max_size=12)
any_text = st.text(st.characters() | st.sampled_from("\x00\ud800\udc80"), max_size=6)
good_contexts = st.lists(good_text.filter(str.strip), max_size=3).map(tuple)
good_rows = st.builds(
    DatasetRow,
    st.builds(Sample, good_text, good_text, good_contexts, st.none() | good_text.filter(bool)),
    st.dictionaries(
        good_text.filter(lambda name: name.strip().lower() not in COLUMNS),
        json_values(good_text, st.floats(allow_nan=False, allow_infinity=False)),
        max_size=2,
    ),
)
odd_rows = st.builds(
    lambda question, others: json.dumps({"user_input": question, "response": "a", **others}),
    any_text,
    st.dictionaries(st.sampled_from([*COLUMNS, "contexts"]) | any_text, json_values(any_text, st.floats()), max_size=3),
)
odd_files = st.builds(str.encode, st.lists(odd_rows, max_size=3).map("\n".join), st.sampled_from(ENCODINGS))
damaged_files = st.builds(
    lambda content, at, noise: content[:at] + noise + content[at + 1 :],
    odd_files,
    st.integers(0, 99),
    st.binary(max_size=3),
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.binary() | odd_files | damaged_files)
def test_any_bytes_give_storable_rows_or_a_refusal(content):
    try:
        dataset = read(content)
    except DatasetError as error:
        outcome = [str(error), *map(asdict, error.problems)]
    else:
        outcome = asdict(dataset)
        assert dataset.rows
    assert_storable(outcome)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(good_rows, min_size=1, max_size=3), st.sampled_from(["\n", "\r\n", "\n \n"]), st.booleans())
def test_valid_rows_come_back_unchanged_in_every_encoding(rows, ending, escaped):
    written = [
        {column: getattr(each.sample, column) for column in each.sample.columns} | each.metadata for each in rows
    ]
    text = ending.join(json.dumps(each, ensure_ascii=escaped) for each in written)
    for encoding in ENCODINGS:
        assert read(text.encode(encoding)).rows == rows
