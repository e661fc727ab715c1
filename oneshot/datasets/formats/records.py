"""What every format's reader yields, for the one validator in `oneshot.datasets.reader`."""

from dataclasses import dataclass
from typing import Any

from evalsvc.core.files.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS, MAX_VALUES
from oneshot.datasets.problems import Problem

TOO_MANY_ROWS = f"has more than {MAX_ROWS} rows; split it into smaller files"
TOO_MANY_COLUMNS = f"has more than {MAX_COLUMNS} columns; remove those that you do not need"
TOO_MANY_VALUES = f"holds more than {MAX_VALUES:,} JSON values; remove long lists, such as embeddings"
LONG_NAMES = f"has column names that come to more than {MAX_BYTES >> 20} MiB over all rows; shorten or remove some"
INFLATES = f"unpacks to more than {MAX_BYTES >> 20} MiB; split it, or remove what you do not need"

# An object as it was written. A dict would drop a repeated name before anyone could object.
Pairs = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Record:
    line: int
    pairs: Pairs
    # A cell of a table may hold a list or a boolean as text, which JSON has no need to.
    from_table: bool = False


@dataclass(frozen=True)
class Remark:
    """A warning. Only the first on each topic is kept."""

    topic: str
    text: str


# A `Problem` stands for a row that could not be read.
Entry = Record | Problem | Remark
