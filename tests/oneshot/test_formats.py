"""CSV, Excel, Parquet and JSON arrays, and the names of their columns."""

import datetime
import io
import json
import shlex
import zipfile
from decimal import Decimal

import numpy
import openpyxl
import pandas
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalsvc.core.files.limits import MAX_ROWS, MAX_VALUES
from oneshot.datasets.formats import format_of
from oneshot.datasets.preview import preview
from oneshot.datasets.problems import DatasetError
from oneshot.datasets.reader import read_dataset

ROWS = [
    {
        "user_input": "Café; why, then?",
        "response": "N/A",
        "retrieved_contexts": ['It\'s "one",\ntwo', "C:\\data"],
        "reference": "007",
        "retrieved_context_ids": ["007", "b"],
        "reference_context_ids": [7],
        "answerable": True,
        "code": "007",
    },
    {
        "user_input": " How?",
        "response": "",
        "retrieved_contexts": [],
        "reference": None,
        "retrieved_context_ids": [],
        "reference_context_ids": [8, 9],
        "answerable": False,
        "code": "N/A",
    },
]
PLAIN = "user_input,response,topic\nWhy?,So.,a\nHow?,Thus.,b\n"


def read(content, format="csv", needs_response=True, **columns):
    file = io.BytesIO(content if isinstance(content, bytes) else content.encode())
    return read_dataset(file, needs_response, format, columns)


def refusal(*args, **kwargs):
    with pytest.raises(DatasetError) as caught:
        read(*args, **kwargs)
    return str(caught.value)


def as_jsonl(*rows):
    return "\n".join(map(json.dumps, rows))


def saved(write):
    write(file := io.BytesIO())
    return file.getvalue()


def one_cell(column, cell):
    return read(pandas.DataFrame([{"user_input": "q", "response": "a", column: cell}]).to_csv(index=False))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def edited(content, changes):
    """A workbook with bytes of its XML replaced."""
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file := io.BytesIO(), "w", 8) as new:
        for name in old.namelist():
            part = old.read(name)
            for before, after in changes.items():
                part = part.replace(before, after)
            new.writestr(name, part)
    return file.getvalue()


WRITERS = {
    "csv": lambda frame, file: frame.to_csv(file, index=False),
    "json": lambda frame, file: frame.to_json(file, orient="records", indent=2),
    "xlsx": lambda frame, file: frame.to_excel(file, index=False),
    "parquet": lambda frame, file: frame.to_parquet(file),
}


@pytest.mark.parametrize("format", WRITERS)
def test_what_pandas_writes_gives_the_rows_of_jsonl_under_any_names(format):
    names = {name: f"My {index}" for index, name in enumerate(ROWS[0]) if name != "code"}
    frame = pandas.DataFrame(ROWS).rename(columns=names)

    dataset = read(saved(lambda file: WRITERS[format](frame, file)), format, **names)

    expected = read(as_jsonl(*ROWS), "jsonl")
    assert (dataset.rows, dataset.columns) == (expected.rows, expected.columns)
    assert dataset.columns[-1] == "answerable"


def test_the_extension_names_the_format():
    assert [format_of(name) for name in ("a.b.CSV", "a.tsv", "a.xlsx", "a.xls", "csv")] == [
        "csv",
        "csv",
        "xlsx",
        None,
        None,
    ]


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace(",", ", "),
        PLAIN.replace("\n", ",\r\n").encode("utf-8-sig"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", "\n\n,,\n \n"),
        PLAIN.replace("How?", "user_input,response,topic\nHow?"),
        "sep=;\nResults, May, by me, again\n\nExported;today\n" + PLAIN.replace(",", ";"),
        "Response,,\n" + PLAIN.replace("user_input", " User_Input"),
    ],
)
def test_how_a_csv_was_saved_changes_nothing(content):
    assert read(content) == read(PLAIN)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("user_input,response\n", "has no rows"),
        (PLAIN + "Well, why?,So.,a\n", "Line 4: the row has 4 cells, but the header has 3"),
        (PLAIN + "Exported on Monday\n", "Line 4: the row has 1 cell,"),
        (PLAIN + 'q,"never closed,a\nq,a,b\n', "Line 4: the file has a stray double quote"),
        ((PLAIN + "Café,a,b").encode("cp1252"), "Line 4: the file is not valid UTF-8"),
        ("user_input,response,Response\nq,a,b", "`response` appears twice"),
        ("user_input,response\n" + "q,a\n" * (MAX_ROWS + 1), "more than 4000 rows"),
        ("user_input,response" + ",c" * 999 + "\nq,a", "more than 1000 columns"),
        ("user_input,response" + "".join(f",{n:01000}" for n in range(20)) + "\nq,a" * 3000, "names that come to more"),
        (PLAIN + "," * MAX_VALUES, "5,000,000 separators"),
        (b"PK\x03\x04\x14\xff\xfe", "not valid UTF-8"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_csv_that_cannot_be_trusted_is_refused_with_the_cause(content, cause):
    assert cause in refusal(content)


def test_empty_and_missing_cells_are_kept_and_warned_of():
    dataset = read(",user_input,response,topic\n0,Why?,So.\n1,Total,,\n")

    assert [(row.sample.response, row.metadata) for row in dataset.rows] == [
        ("So.", {"column 1": "0", "topic": None}),
        ("", {"column 1": "1", "topic": None}),
    ]
    assert "Line 2 has 3 cells" in dataset.warnings[0]
    assert dataset.warnings[1].startswith("`response` is empty on 1 of 2 rows, first on line 3.")


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0") | st.sampled_from("'\"\\, ")), max_size=9)
)
def test_a_list_of_any_text_survives_each_spelling(texts):
    for cell in (json.dumps(texts), repr(texts), str(numpy.array(texts, dtype=object))):
        assert one_cell("retrieved_contexts", cell).rows[0].sample.retrieved_contexts == tuple(texts)


@pytest.mark.parametrize(
    ("cell", "ids"),
    [
        ("[ 1 22]", ("1", "22")),
        ("[np.int64(1), np.str_('b')]", ("1", "b")),
        ("('a', 'b')", ("a", "b")),
        ("007", ("007",)),
        *((odd, None) for odd in ("a, b", "N/A", "7.0", "[1 2 ... 9]", "[007]", "['a''b']", "[a, b]")),
    ],
)
def test_ids_in_a_cell_are_read_or_warned_of(cell, ids):
    dataset = one_cell("reference_context_ids", cell)

    assert dataset.rows[0].sample.reference_context_ids == ids
    assert bool(dataset.warnings) == (ids is None)


@pytest.mark.parametrize("column", ["retrieved_contexts", "retrieved_context_ids"])
def test_a_blank_retrieval_is_counted_in_a_warning(column):
    dataset = read(f"user_input,response,{column},reference_context_ids\nq,a,\"['d1']\",d1\nq,a,,d2\nq,a,,d3\n")

    [warning] = dataset.warnings
    assert warning.startswith(f"`{column}`")
    assert "on 2 of 3 rows, first on line 3" in warning


@pytest.mark.parametrize("header", ["Question,Answer,Type", "Frage,Antwort,Art"])
def test_a_value_that_is_one_of_our_names_does_not_make_its_row_the_header(header):
    content = f"Results\n{header}\nWhy?,So.,answerable\nHow?,No idea.,unanswerable\n"

    assert preview(io.BytesIO(content.encode()), "csv").names == header.split(",")


def test_a_sheet_of_notes_gives_way_to_a_table_of_unknown_names():
    book = workbook(Notes=[["Read me first"]], Daten=[["Frage", "Antwort"], ["Wie?", "So."]])

    assert preview(io.BytesIO(saved(book.save)), "xlsx").names == ["Frage", "Antwort"]


def test_a_frame_with_gaps_keeps_its_ids_and_loses_its_empty_rows():
    frame = pandas.DataFrame({"user_input": ["a", None, "c"], "reference_context_ids": [7, None, 2.0**60]})

    dataset = read(saved(frame.to_parquet), "parquet", needs_response=False)

    assert [row.sample.reference_context_ids for row in dataset.rows] == [("7",), None]


def test_a_passage_is_one_context_and_a_broken_list_is_refused():
    dataset = one_cell("retrieved_contexts", "[1] Refunds take 30 days [2]")

    assert dataset.rows[0].sample.retrieved_contexts == ("[1] Refunds take 30 days [2]",)
    assert "one context each" in dataset.warnings[0]
    for broken in ("['one', 'tw", "['one' ... 'two']", "[“one”]", "[\u2019one\u2019]"):
        with pytest.raises(DatasetError, match="begins like a list"):
            one_cell("retrieved_contexts", broken)


@pytest.mark.parametrize(("cell", "meant"), [("TRUE", True), ("no", False), ("1.0", True), ("maybe", None)])
def test_answerable_in_a_cell(cell, meant):
    dataset = one_cell("answerable", cell)

    assert dataset.rows[0].sample.answerable is meant
    assert ("answerable" in dataset.columns) == (not dataset.warnings) == (meant is not None)


def test_the_flags_in_an_error_and_in_a_warning_work_as_printed():
    content = "Title\nUser Question,Answer,Ground Truth\nq,a,r\n"

    flags = shlex.split(refusal(content).split("`")[7])

    assert flags[::2] == ["--column"] * 3
    columns = dict(flag.split("=") for flag in flags[1::2])
    assert read(content, **columns).rows == read("user_input,response,reference\nq,a,r").rows
    [warning] = read(content, user_input="user question", response="Answer").warnings
    assert "add `--column 'reference=Ground Truth'`" in warning


@pytest.mark.parametrize(
    ("format", "content"), [("csv", "Frage;Antwort\nq;a"), ("json", '[{"Frage":"q","Antwort":"a"}]')]
)
def test_unknown_and_mistyped_names_are_answered_with_the_files_own(format, content):
    assert "`--column user_input=NAME`. The other columns are `Frage`, `Antwort`" in refusal(content, format)
    mistyped = refusal(content, format, user_input="Frage", response="Antwort", reference="Soll")
    assert mistyped.startswith("No row has the column `Soll`")


def test_a_map_sets_aside_the_column_that_had_our_name():
    [row] = read("user_input,response,v2\nq,old,new", response="v2", reference="v2").rows

    assert (row.sample.response, row.sample.reference, row.metadata) == ("new", "new", {"response (unused)": "old"})


def test_questions_and_ids_need_no_answers_once_the_metrics_are_named():
    content = "user_input,retrieved_context_ids,reference_context_ids\nq,[1],[1]"

    assert "`--metrics retrieval_recall,retrieval_precision,retrieval_mrr,retrieval_ndcg`" in refusal(content)
    assert read(content, needs_response=False).columns == content.split("\n")[0].split(",")


def test_contexts_as_objects_give_their_ids():
    found = [{"id": 7, "text": "a", "score": 0.5}, {"id": "b", "text": "b"}]
    rows = [
        {"retrieved_contexts": found},
        {"retrieved_contexts": found, "retrieved_context_ids": ["own"]},
        {"retrieved_contexts": []},
        {"retrieved_contexts": None},
        {"retrieved_contexts": [found[0], "b"]},
    ]

    dataset = read(as_jsonl(*({"user_input": "q", "response": "a"} | row for row in rows)), "jsonl")

    assert [row.sample.retrieved_context_ids for row in dataset.rows] == [("7", "b"), ("own",), (), None, None]
    assert dataset.rows[0].metadata == {"retrieved_context_ids": [7, "b"]}
    assert dataset.rows[0].sample.retrieved_contexts == dataset.rows[4].sample.retrieved_contexts == ("a", "b")
    assert "no string or integer as its `id` on 1 of 5 rows, first on line 5" in dataset.warnings[1]
    assert one_cell("retrieved_contexts", str(numpy.array(found))).rows == dataset.rows[:1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[]", "has no rows"),
        ('{"data": [{"user_input": "q"}]}', "under `data`"),
        ('{"user_input": {"0": "q"}}', 'orient="records"'),
        ('[\n{"user_input": "q",}]', "line 2, character"),
        ('[{"user_input": "q", "response": "a"}, 7]', "Row 2: the row is a number"),
        ("[" * 100_000, "nested more than 64"),
    ],
    ids=lambda value: value[:20],
)
def test_json_that_is_no_array_of_rows(content, cause):
    assert cause in refusal(content, "json")


def test_jsonl_may_be_named_json():
    assert read(as_jsonl(*ROWS), "json").rows == read(as_jsonl(*ROWS), "jsonl").rows


def test_a_workbook_as_people_keep_it():
    day = datetime.date(2024, 1, 31)
    book = workbook(
        Notes=[["Read me"]],
        Hidden=[["user_input", "response", "reference"], ["q", "a", "r"]],
        May=[
            ["Results"],
            [],
            [None, "user_input", "response", "value"],
            [None, "Number?", 42, 0.1 + 0.2],
            [],
            [None, "Date?", day, day],
            [None, "Share?", 0.15, 0.15],
            [None, "Code?", 7, 7],
            [None, "Two_x000D_\nlines?", "=1+1", "=2+2"],
        ],
        June=[["user_input", "response"], ["q", "a"]],
    )
    book["Hidden"].sheet_state = "hidden"
    for cells, style in (("C7:D7", "0%"), ("C8:D8", "000")):
        for cell in book["May"][cells][0]:
            cell.number_format = style
    changes = {b"<f>1+1</f><v />": b"<f>1+1</f><v>2</v>", b'ref="A1:D9"': b'ref="A1:B2"'}

    dataset = read(edited(saved(book.save), changes), "xlsx")

    assert [(row.sample.user_input, row.sample.response, row.metadata["value"]) for row in dataset.rows] == [
        ("Number?", "42", 0.3),
        ("Date?", "2024-01-31", "2024-01-31"),
        ("Share?", "15%", 0.15),
        ("Code?", "007", "007"),
        ("Two\r\nlines?", "2", None),
    ]
    sheets, date, formula = dataset.warnings
    assert "Only the sheet `May` was read, and not `June`." in sheets
    assert "`response` on row 6 is a date" in date
    assert "`value` on row 9 is a formula with no saved result" in formula


def test_an_answer_that_was_never_computed_is_refused():
    book = workbook(Sheet=[["user_input", "response"], ["q", "=A2"]])

    assert refusal(saved(book.save), "xlsx").startswith("Row 2: `response` is a formula with no saved result")


def test_a_workbook_may_not_declare_entities():
    content = saved(workbook(Sheet=[["user_input", "response"], ["q", "a"]]).save)
    declared = edited(content, {b"<worksheet": b'<!DOCTYPE x [<!ENTITY e "e">]><worksheet'})

    assert "cannot be read as an Excel workbook" in refusal(declared, "xlsx")


def test_parquets_types_become_jsons():
    extras = {"day": datetime.date(2024, 1, 31), "cost": Decimal("1.50"), "gap": float("nan"), "raw": b"text"}
    row = {"user_input": "q", "response": 42, "retrieved_contexts": [{"id": 1, "text": "a"}], **extras}
    content = saved(lambda file: pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row]), file))

    [only] = read(content, "parquet").rows

    assert (only.sample.response, only.sample.retrieved_contexts) == ("42", ("a",))
    assert only.metadata == {"day": "2024-01-31", "cost": 1.5, "gap": None, "raw": "text", "retrieved_context_ids": [1]}
    assert "cannot be read as Parquet" in refusal(content[:-9], "parquet")
