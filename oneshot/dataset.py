"""Reads an uploaded dataset of any format into samples, or lists what is wrong with it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import IO, Any

from evalsvc.core.files.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS
from evalsvc.scoring.columns import ANSWERABLE, COLUMNS, REQUIRED_COLUMNS, as_boolean, as_ids, id_columns, is_blank
from evalsvc.scoring.conversation import HISTORY, as_history
from evalsvc.scoring.samples import Sample
from oneshot import advice
from oneshot.columns import NAMES, ColumnMap, Renamer, folded, lookalikes
from oneshot.fields import checked, ids_of, is_conversation, texts_of
from oneshot.formats.cells import CellReader
from oneshot.formats.readers import open_entries, unit_of
from oneshot.formats.records import LONG_NAMES, TOO_MANY_COLUMNS, TOO_MANY_ROWS, Entry, Record, Remark
from oneshot.formats.values import clean
from oneshot.multi_turn import last_turn
from oneshot.problems import MAX_COUNTED, DatasetError, Fault, FileFault, Problem, shorten

RETRIEVED_IDS = "retrieved_context_ids"
NO_RETRIEVAL_SCORES = "Such rows get no retrieval scores."
NO_REFUSAL_SCORE = "Such rows get no `refusal_accuracy`."
NO_HISTORY = "Such rows are judged without it."
NOT_RECORDED = "Such rows count as not recorded, and get no scores from it. Write [] where the retriever found nothing."
STILL_ROWS = "They count as rows, so remove any that hold totals, units or notes, and fill merged cells."


@dataclass(frozen=True)
class DatasetRow:
    sample: Sample
    metadata: dict[str, Any]


@dataclass(frozen=True)
class Dataset:
    rows: list[DatasetRow]
    columns: list[str]
    warnings: list[str]


def read_dataset(
    file: IO[bytes], needs_response: bool = True, format: str = "jsonl", columns: ColumnMap | None = None
) -> Dataset:
    """Read a seekable file from its start, and leave it open and rewound. Bad input raises only `DatasetError`."""
    reader = _Reader(REQUIRED_COLUMNS if needs_response else ("user_input",), columns or {}, unit_of(format))
    with open_entries(file, format, columns or {}) as entries:
        problems = list(islice(reader.read(entries), MAX_COUNTED))
    if problems:
        raise DatasetError(problems, reader.unit)
    reader.note_empty_retrievals()
    reader.note_unrecorded_retrievals()
    reader.note_oddities()
    present = [column for column in NAMES if any(row.sample.has(column) for row in reader.rows)]
    return Dataset(reader.rows, present, list(reader.warnings.values()))


class _Reader:
    """Gathers rows and warnings. Problems are yielded, so that reading stops once the caller has enough."""

    def __init__(self, required: tuple[str, ...], columns: ColumnMap, unit: str) -> None:
        self.required = required
        self.unit = unit
        self.renamer = Renamer(columns)
        self.rows: list[DatasetRow] = []
        self.warnings: dict[str, str] = {}
        self.cells = CellReader(self.warnings, unit)
        # The rows whose list of contexts is empty or blank. One that is null or left out was just not recorded.
        self.empty_retrievals: list[int] = []
        self.contexts_have_ids = False
        self.lines: list[int] = []
        # The lines that have each oddity, by what it is and what follows from it.
        self.oddities: dict[tuple[str, str], list[int]] = defaultdict(list)
        self.blank_contexts: list[int] = []
        self.last_shape: object = None

    def read(self, entries: Iterator[Entry]) -> Iterator[Problem]:
        try:
            yield from self._read_entries(entries)
        except FileFault as fault:
            yield fault.problem

    def note_empty_retrievals(self) -> None:
        if not self.empty_retrievals:
            return
        count = f"{len(self.empty_retrievals):,} of {len(self.rows):,} rows"
        if all(is_blank(row.sample.retrieved_contexts) for row in self.rows):
            self.warnings["nothing retrieved"] = (
                f"`retrieved_contexts` is empty on {count}, and no row has any. "
                "Either the retriever finds nothing, or its documents were not saved."
            )
            return
        self.warnings["nothing retrieved"] = (
            f"Nothing was retrieved for {count}. They are retrieval misses, which the context metrics leave out."
        )
        for position in self.empty_retrievals:
            sample, metadata = self.rows[position].sample, self.rows[position].metadata
            if self.contexts_have_ids and not sample.retrieved_contexts:
                # Or the retrieval metrics would leave out just the rows on which the retriever did worst.
                metadata = _with_retrieved_ids(metadata, [])
            self.rows[position] = DatasetRow(replace(sample, nothing_retrieved=True).with_metadata(metadata), metadata)

    def note_unrecorded_retrievals(self) -> None:
        """Many scripts write nothing where nothing was found, which takes just the worst rows out of the means."""
        samples = [row.sample for row in self.rows]
        if self.blank_contexts and any(sample.retrieved_contexts for sample in samples):
            self.oddities["`retrieved_contexts` is blank", NOT_RECORDED] = self.blank_contexts
        if any(sample.has(RETRIEVED_IDS) for sample in samples):
            for sample, line in zip(samples, self.lines, strict=True):
                if sample.reference_context_ids and id_columns(sample.metadata).get(RETRIEVED_IDS) in (None, ""):
                    self.oddities[f"`{RETRIEVED_IDS}` is missing", NOT_RECORDED].append(line)

    def note_oddities(self) -> None:
        for (oddity, outcome), lines in self.oddities.items():
            count = f"{len(lines):,} of {len(self.rows):,} rows"
            self.warnings[oddity] = f"{oddity} on {count}, first on {self.unit} {lines[0]}. {outcome}"

    def _read_entries(self, entries: Iterator[Entry]) -> Iterator[Problem]:
        count = name_characters = 0
        first_names: list[str] = []
        for entry in entries:
            if isinstance(entry, Remark):
                self.warnings.setdefault(entry.topic, entry.text)
                continue
            if (count := count + 1) > MAX_ROWS:
                raise FileFault(TOO_MANY_ROWS, entry.line)
            if isinstance(entry, Problem):
                yield entry
            elif len(entry.pairs) > MAX_COLUMNS:
                yield Problem(entry.line, None, f"The {self.unit} {TOO_MANY_COLUMNS}.")
            else:
                written = tuple(name for name, _ in entry.pairs)
                # A table says its names once, but each row is stored with them.
                if (name_characters := name_characters + sum(map(len, written))) > MAX_BYTES:
                    raise FileFault(LONG_NAMES)
                first_names = first_names or list(written)
                names = self.renamer.rename(written)
                # A table's header speaks for all of its rows.
                if entry.from_table and (faults := self._header_faults(entry, names)):
                    yield from faults
                    return
                yield from self._read_row(entry, names)
        if not count:
            raise FileFault("has no rows; add one for each question")
        if first_names:
            yield from self._not_found(first_names)

    def _header_faults(self, record: Record, renamed: list[tuple[str, int]]) -> list[Problem]:
        written, names = [name for name, _ in record.pairs], [name for name, _ in renamed]
        lacking = [column for column in self.required if column not in names]
        if lacking == ["response"]:
            # A conversation brings its own.
            question = record.pairs[dict(renamed)["user_input"]][1]
            lacking = [] if self.cells.holds_conversation(question) else lacking
        return self._not_found(written) or [Problem(None, column, advice.missing(column, names)) for column in lacking]

    def _not_found(self, names: tuple[str, ...] | list[str]) -> list[Problem]:
        unseen = self.renamer.unseen.items()
        return [Problem(None, ours, advice.not_found(ours, theirs, names)) for ours, theirs in unseen]

    def _read_row(self, record: Record, names: list[tuple[str, int]]) -> Iterator[Problem]:
        fields: dict[str, Any] = {}
        refused = set()
        for name, position in names:
            value = record.pairs[position][1]
            try:
                if name in fields or name in refused:
                    raise Fault("appears twice in the row; remove or rename one")
                if record.from_table:
                    value = self.cells.read(name, value, record.line)
                fields[name] = checked(name, clean(value))
            except Fault as fault:
                refused.add(name)
                yield Problem(record.line, shorten(name), f"`{shorten(name)}` {fault}.")

        if is_conversation(fields.get("user_input")):
            try:
                fields = last_turn(fields)
            except Fault as fault:
                yield Problem(record.line, "user_input", f"`user_input` {fault}.")
                return

        for column in self.required:
            if fields.get(column) is None and column not in refused:
                refused.add(column)
                yield Problem(record.line, column, self._missing(column, fields))
            elif record.from_table and fields.get(column) == "":
                self.oddities[f"`{column}` is empty", STILL_ROWS].append(record.line)
        if record.from_table and fields.get("retrieved_contexts", []) is None:
            self.blank_contexts.append(record.line)
        if not refused:
            self._keep(fields, record.line)

    def _missing(self, column: str, fields: dict[str, Any]) -> str:
        if column in fields:
            return advice.null(column)
        if column in self.renamer.columns:
            return f"The column `{shorten(self.renamer.columns[column])}`, named for `{column}`, is missing."
        return advice.missing(column, fields)

    def _keep(self, fields: dict[str, Any], line: int) -> None:
        metadata = {name: value for name, value in fields.items() if name not in COLUMNS}
        contexts = fields.get("retrieved_contexts")
        texts = texts_of(contexts or [])
        if contexts and any(isinstance(context, dict) and context.get("id") is not None for context in contexts):
            metadata = self._with_ids_of(contexts, metadata, line)
        sample = Sample(fields["user_input"], fields.get("response"), texts, fields.get("reference"))
        sample = sample.with_metadata(metadata)
        # An app does well not to search for "Thanks".
        if contexts is not None and is_blank(texts) and not sample.is_small_talk:
            self.empty_retrievals.append(len(self.rows))
        self.rows.append(DatasetRow(sample, metadata))
        self.lines.append(line)
        self._note_odd_shapes(metadata, line)
        self._warn_of_lookalikes(self.rows[-1])

    def _with_ids_of(self, contexts: list[Any], metadata: dict[str, Any], line: int) -> dict[str, Any]:
        if (ids := ids_of(contexts)) is not None:
            self.contexts_have_ids = True
            return _with_retrieved_ids(metadata, ids)
        if id_columns(metadata).get(RETRIEVED_IDS) is None:
            self.oddities["A context has no string or integer as its `id`", NO_RETRIEVAL_SCORES].append(line)
        return metadata

    def _note_odd_shapes(self, metadata: dict[str, Any], line: int) -> None:
        for column, value in id_columns(metadata).items():
            if value not in (None, "") and as_ids(value) is None:
                self.oddities[f"`{column}` is not a list of strings or integers", NO_RETRIEVAL_SCORES].append(line)
        for name, value in metadata.items():
            if folded(name) == ANSWERABLE and value not in (None, "") and as_boolean(value) is None:
                self.oddities[f"`{ANSWERABLE}` is not true or false", NO_REFUSAL_SCORE].append(line)
            if folded(name) == HISTORY and value not in (None, "") and as_history(value) is None:
                self.oddities[f"`{HISTORY}` is not a list of messages with `role` and `content`", NO_HISTORY].append(
                    line
                )

    def _warn_of_lookalikes(self, row: DatasetRow) -> None:
        shape = (tuple(row.metadata), row.sample.columns)
        if shape == self.last_shape:
            return
        self.last_shape = shape
        alike = lookalikes(row.metadata, taken={*row.sample.columns, *self.renamer.columns})
        for column in alike:
            self.warnings.setdefault(f"lookalike {column}", advice.ignored(column, alike))


def _with_retrieved_ids(metadata: dict[str, Any], ids: list[Any]) -> dict[str, Any]:
    """The row's own column comes first, unless it is null."""
    name = next((name for name in metadata if folded(name) == RETRIEVED_IDS), RETRIEVED_IDS)
    return metadata | {name: ids} if metadata.get(name) is None else metadata
