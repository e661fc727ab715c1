"""What to tell someone whose file lacks one of our columns."""

from collections.abc import Collection

from evalsvc.scoring.metrics.retrieval import METRICS as RETRIEVAL_METRICS
from oneshot.datasets.columns import NAMES, ColumnMap, as_flags, folded, listed, lookalikes
from oneshot.datasets.problems import shorten

RETRIEVAL_NAMES = [metric.name for metric in RETRIEVAL_METRICS]


def missing(column: str, names: Collection[str]) -> str:
    """`names` are the row's, with the map applied."""
    fault = f"The required column `{column}` is missing"
    alike = lookalikes(names)
    if column in alike:
        return f"{fault}; rename `{alike[column]}` to `{column}`, or add `{as_flags(alike)}`.{_contexts(names, alike)}"
    if column == "response" and "reference_context_ids" in {*map(folded, names), *alike}:
        flags = f"--metrics {','.join(RETRIEVAL_NAMES)} {as_flags(alike)}".rstrip()
        return f"{fault}; add it, or score the retrieval alone with `{flags}`."
    others = [name for name in names if name not in NAMES]
    among = f" The other columns are {listed(others)}." if others else ""
    return f"{fault}; add it, or name the column that holds it with `--column {column}=NAME`.{among}"


def _contexts(names: Collection[str], alike: ColumnMap) -> str:
    """Flags that look complete would otherwise lead to a job with no faithfulness."""
    others = [name for name in names if folded(name) not in NAMES and name not in alike.values()]
    if not others or "retrieved_contexts" in {*map(folded, names), *alike}:
        return ""
    return f" If the contexts are in one of {listed(others)}, also add `--column retrieved_contexts=NAME`."


def null(column: str) -> str:
    return f'The required column `{column}` is null, which counts as missing; give it a string, even "".'


def not_found(column: str, theirs: str, names: Collection[str]) -> str:
    return f"No row has the column `{shorten(theirs)}` that was named for `{column}`. The columns are {listed(names)}."


def ignored(column: str, alike: ColumnMap) -> str:
    name, flag = alike[column], as_flags({column: alike[column]})
    return f"`{name}` is ignored in scoring; to use it, rename `{name}` to `{column}`, or add `{flag}`."
