"""Reads an uploaded dataset of any format into samples, or lists what is wrong with it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import IO, Any

from evalsvc.core.files.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS
from evalsvc.scoring.columns import COLUMNS, REQUIRED_COLUMNS, id_columns, is_blank
from evalsvc.scoring.samples import Sample
from oneshot.datasets import advice
from oneshot.datasets.columns import NAMES, ColumnMap, Renamer, folded, lookalikes
from oneshot.datasets.fields import checked, ids_of, is_conversation, texts_of
from oneshot.datasets.formats.cells import CellReader
from oneshot.datasets.formats.readers import open_entries, unit_of
from oneshot.datasets.formats.records import LONG_NAMES, TOO_MANY_COLUMNS, TOO_MANY_ROWS, Entry, Record, Remark
from oneshot.datasets.formats.values import clean
from oneshot.datasets.multi_turn import last_turn
from oneshot.datasets.oddities import NO_RETRIEVAL_SCORES, STILL_ROWS, Oddities
from oneshot.datasets.problems import MAX_COUNTED, DatasetError, Fault, FileFault, Problem, shorten
from oneshot.datasets.rows import RETRIEVED_IDS, Dataset, DatasetRow


def read_dataset(
    file: IO[bytes], needs_response: bool = True, format: str = "jsonl", columns: ColumnMap | None = None
) -> Dataset:
    """Read a seekable file from its start, and leave it open and rewound. Bad input raises only `DatasetError`."""
    reader = _Reader(REQUIRED_COLUMNS if needs_response else ("user_input",), columns or {}, unit_of(format))
    with open_entries(file, format, columns or {}) as entries:
        problems = list(islice(reader.read(entries), MAX_COUNTED))
    if problems:
        raise DatasetError(problems, reader.unit)
    return reader.finish()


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
        self.oddities = Oddities()
        self.blank_contexts: list[int] = []
        self.last_shape: object = None

    def read(self, entries: Iterator[Entry]) -> Iterator[Problem]:
        try:
            yield from self._read_entries(entries)
        except FileFault as fault:
            yield fault.problem

    def finish(self) -> Dataset:
        """Some things show only once every row has been read."""
        self._mark_empty_retrievals()
        samples = [row.sample for row in self.rows]
        self.oddities.check_retrievals(samples, self.lines, self.blank_contexts)
        present = [column for column in NAMES if any(sample.has(column) for sample in samples)]
        return Dataset(self.rows, present, [*self.warnings.values(), *self.oddities.warnings(len(samples), self.unit)])

    def _mark_empty_retrievals(self) -> None:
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

    def _not_found(self, names: list[str]) -> list[Problem]:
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
                self.oddities.add(f"`{column}` is empty", STILL_ROWS, record.line)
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
        self.oddities.check_shapes(metadata, line)
        self._warn_of_lookalikes(self.rows[-1])

    def _with_ids_of(self, contexts: list[Any], metadata: dict[str, Any], line: int) -> dict[str, Any]:
        if (ids := ids_of(contexts)) is not None:
            self.contexts_have_ids = True
            return _with_retrieved_ids(metadata, ids)
        if id_columns(metadata).get(RETRIEVED_IDS) is None:
            self.oddities.add("A context has no string or integer as its `id`", NO_RETRIEVAL_SCORES, line)
        return metadata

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
