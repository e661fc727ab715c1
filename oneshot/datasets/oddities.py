"""What does not keep a row out of a dataset, but costs it scores. Each is said once, with a count."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from evalsvc.scoring.columns import ANSWERABLE, as_boolean, as_ids, id_columns
from evalsvc.scoring.conversation import HISTORY, as_history
from evalsvc.scoring.samples import Sample
from oneshot.datasets.columns import folded
from oneshot.datasets.rows import RETRIEVED_IDS

NO_RETRIEVAL_SCORES = "Such rows get no retrieval scores."
NO_REFUSAL_SCORE = "Such rows get no `refusal_accuracy`."
NO_HISTORY = "Such rows are judged without it."
NOT_RECORDED = "Such rows count as not recorded, and get no scores from it. Write [] where the retriever found nothing."
STILL_ROWS = "They count as rows, so remove any that hold totals, units or notes, and fill merged cells."


class Oddities:
    def __init__(self) -> None:
        # The lines that have each oddity, by what it is and what follows from it.
        self._lines: dict[tuple[str, str], list[int]] = defaultdict(list)

    def add(self, oddity: str, outcome: str, line: int) -> None:
        self._lines[oddity, outcome].append(line)

    def check_shapes(self, metadata: dict[str, Any], line: int) -> None:
        filled = {name: value for name, value in metadata.items() if value not in (None, "")}
        for column, value in id_columns(filled).items():
            if as_ids(value) is None:
                self.add(f"`{column}` is not a list of strings or integers", NO_RETRIEVAL_SCORES, line)
        for name, value in filled.items():
            if folded(name) == ANSWERABLE and as_boolean(value) is None:
                self.add(f"`{ANSWERABLE}` is not true or false", NO_REFUSAL_SCORE, line)
            if folded(name) == HISTORY and as_history(value) is None:
                self.add(f"`{HISTORY}` is not a list of messages with `role` and `content`", NO_HISTORY, line)

    def check_retrievals(self, samples: Sequence[Sample], lines: Sequence[int], blank_contexts: Sequence[int]) -> None:
        """Many scripts write nothing where nothing was found, which takes just the worst rows out of the means.

        `lines` has the line of each sample, and `blank_contexts` those whose cell for the contexts is blank.
        """
        if any(sample.retrieved_contexts for sample in samples):
            for line in blank_contexts:
                self.add("`retrieved_contexts` is blank", NOT_RECORDED, line)
        if any(sample.has(RETRIEVED_IDS) for sample in samples):
            for sample, line in zip(samples, lines, strict=True):
                if sample.reference_context_ids and id_columns(sample.metadata).get(RETRIEVED_IDS) in (None, ""):
                    self.add(f"`{RETRIEVED_IDS}` is missing", NOT_RECORDED, line)

    def warnings(self, rows: int, unit: str) -> list[str]:
        return [
            f"{oddity} on {len(lines):,} of {rows:,} rows, first on {unit} {lines[0]}. {outcome}"
            for (oddity, outcome), lines in self._lines.items()
        ]
