"""How large a dataset may be. An export keeps within these, so that it can be uploaded."""

MAX_BYTES = 50 * 1024 * 1024
MAX_ROWS = 4000
MAX_COLUMNS = 1000
MAX_VALUES = 5_000_000  # In one file. Once parsed, a value as short as `[]` takes 25 times its size.
