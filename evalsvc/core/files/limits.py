"""How large a dataset may be. An export keeps within these, so that it can be uploaded."""

MAX_BYTES = 52_428_800
MAX_ROWS = 4000
MAX_COLUMNS = 1000
