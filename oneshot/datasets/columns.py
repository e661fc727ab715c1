"""Which of a file's columns are ours. Only the user's map decides; a name that merely looks right earns advice."""

import re
import shlex
from collections.abc import Collection, Iterable, Mapping
from itertools import islice

from evalsvc.scoring.columns import ANSWERABLE, COLUMNS, ID_COLUMNS
from evalsvc.scoring.conversation import HISTORY
from evalsvc.scoring.text import storable
from oneshot.datasets.problems import MAX_QUOTED, shorten

# From our name to the file's.
ColumnMap = Mapping[str, str]

NAMES = (*COLUMNS, *ID_COLUMNS, ANSWERABLE, HISTORY)
MAX_NAMED = 12  # Of a file's columns, in one message.

# Older Ragas names, those of other tools, and near misses, without separators or a plural. The likeliest come first.
LOOKALIKES = {
    "user_input": "userinput question query userquestion userquery input prompt "
    "customerquestion customerquery customermessage usermessage questiontext testquestion",
    "response": "response answer generatedanswer modelanswer botanswer actualanswer actualoutput output prediction "
    "botresponse botreply chatbotanswer chatbotresponse assistantanswer assistantresponse aianswer airesponse "
    "llmanswer llmresponse modelresponse generatedresponse",
    "retrieved_contexts": "retrievedcontext context retrievalcontext retrievedchunk retrieveddocument passage chunk",
    "reference": "reference groundtruth referenceanswer expectedanswer correctanswer goldanswer expectedoutput "
    "expectedresponse expected",
    "retrieved_context_ids": "retrievedcontextid retrievedid retrieveddocid retrieveddocumentid",
    "reference_context_ids": "referencecontextid referenceid relevantid relevantdocid expectedid expecteddocid goldid",
    "answerable": "answerable isanswerable",
    "history": "history chathistory conversationhistory messagehistory previousturn previousmessage",
}
SEPARATORS = re.compile(r"[\s_-]+")


def folded(name: str) -> str:
    """Names match in any case and with outer spaces."""
    return name.strip().lower()


def lookalikes(names: Collection[str], taken: Collection[str] = ()) -> dict[str, str]:
    """A map for those of our columns that neither `names` nor `taken` has."""
    present = {*map(folded, names), *taken}
    quotable = [name for name in names if len(name) <= MAX_QUOTED and name.isprintable()]
    stems = {_stem(name): name for name in reversed(quotable)}
    found = {}
    for column, alike in LOOKALIKES.items():
        candidates = [stems[stem] for stem in alike.split() if stem in stems]
        if candidates and column not in present:
            found[column] = candidates[0]
    return found


def _stem(name: str) -> str:
    return SEPARATORS.sub("", name).lower().removesuffix("s")


def as_written(name: str, names: Collection[str]) -> str | None:
    """The file's own spelling of a name from a map."""
    if name in names:
        return name
    alike = [each for each in names if each.lower().split() == name.lower().split()]
    return alike[0] if len(alike) == 1 else None


def as_flags(columns: ColumnMap) -> str:
    return " ".join(f"--column {shlex.quote(f'{ours}={theirs}')}" for ours, theirs in columns.items())


def listed(names: Iterable[str]) -> str:
    quoted = [f"`{shorten(name)}`" for name in islice(names, MAX_NAMED + 1)]
    return ", ".join(quoted[:MAX_NAMED]) + (", …" if len(quoted) > MAX_NAMED else "")


class Renamer:
    """Gives a file's columns our names."""

    def __init__(self, columns: ColumnMap) -> None:
        self.columns = dict(columns)
        self.unseen = dict(columns)
        self._known: dict[tuple[str, ...], list[tuple[str, int]]] = {}

    def rename(self, written: tuple[str, ...]) -> list[tuple[str, int]]:
        """Each name that a row will have, with the position of its value. Most rows of a file share an answer."""
        if written not in self._known:
            self._settle_spellings(written)
            self._known = {written: [(name, at) for at, each in enumerate(written) for name in self._names_for(each)]}
        return self._known[written]

    def _settle_spellings(self, written: tuple[str, ...]) -> None:
        for ours, theirs in list(self.unseen.items()):
            if (spelling := as_written(theirs, written)) is not None:
                self.columns[ours] = spelling
                del self.unseen[ours]

    def _names_for(self, written: str) -> list[str]:
        if mapped := [ours for ours, theirs in self.columns.items() if theirs == written]:
            return mapped
        if folded(written) in self.columns:
            return [f"{written} (unused)"]
        return [folded(written) if folded(written) in COLUMNS else storable(written)]
