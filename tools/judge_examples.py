"""Has the embedded judge read labelled rows, and pairs each claim's features with people's verdict on it."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from pathlib import Path

from evalsvc.scoring.concurrency import together
from evalsvc.scoring.errors import CellError
from evalsvc.scoring.judges.embedded import catalog
from evalsvc.scoring.judges.embedded.claims import find_claims, is_phrase
from evalsvc.scoring.judges.embedded.classifiers import Models
from evalsvc.scoring.judges.embedded.examiner import Examiner
from evalsvc.scoring.judges.embedded.fit import Features, Kind
from evalsvc.scoring.judges.embedded.network import Network
from evalsvc.scoring.judges.embedded.sentences import split_sentences
from evalsvc.scoring.judges.embedded.threads import ModelThreads
from evalsvc.scoring.judges.embedded.words import all_words
from tools.judge_edits import EDITS, REWORDED, move_number
from tools.labelled import Labelled, read_labelled
from tools.network_cache import RememberingNetwork

# The files to fit on, and how many rows of each are read. Records have many claims, and would outweigh the rest.
SOURCES = {"answers": 426, "expert_claims": 1289, "summaries": 597, "records": 250}
# What the multilingual classifier reads. Only the English model has features for a record's keys.
PROSE = {"answers": 426, "expert_claims": 1289, "summaries": 290}
PAIRS_AN_EDIT = 120
# Short, as the labelled rows have few short claims and apps write many.
PLAIN_SENTENCE = re.compile(r"[A-Z][\w ,'$%-]{20,130}\.")


@dataclass(frozen=True)
class Claim:
    kind: Kind
    features: Features
    good: bool


@dataclass(frozen=True)
class Example:
    source: str
    row: Labelled
    claims: list[Claim]


@dataclass(frozen=True)
class Pair:
    """A supported sentence, and the same with an edit."""

    edit: str
    copied: Example
    edited: Example


@dataclass(frozen=True)
class Readings:
    """What one classifier made of the labelled rows, and of the edited sentences."""

    natural: list[Example]
    pairs: list[Pair]


@dataclass(frozen=True)
class Examples:
    english: Readings
    # Of English rows too, since no labels in other languages may be fitted on.
    multilingual: Readings
    phrases: list[Example]


def remembering_models(cache: Path) -> Models:
    def open_network(model: catalog.Model) -> Network:
        return Network(model, None) if model == catalog.MULTILINGUAL_EMBEDDING else RememberingNetwork(model, cache)

    return Models(open_network)


def open_examiner(cache: Path) -> Examiner:
    """It has no fit, since it only reads."""
    return Examiner(remembering_models(cache), {}, ModelThreads("fit"), ModelThreads("text", threads=1), "fit")


async def gather(examiner: Examiner, folder: Path) -> Examples:
    return Examples(
        await _read_sources(examiner, folder, SOURCES, Kind.ENGLISH),
        await _read_sources(examiner, folder, PROSE, Kind.OTHER_LANGUAGE),
        [await _read_phrase(examiner, row) for row in read_labelled(folder / "correctness.jsonl")],
    )


async def _read_sources(examiner: Examiner, folder: Path, counts: dict[str, int], kind: Kind) -> Readings:
    rows = {source: read_labelled(folder / "support" / f"{source}.jsonl")[:count] for source, count in counts.items()}
    natural = [await read_row(examiner, source, row, kind) for source in rows for row in rows[source]]
    pairs = [
        Pair(edit, await read_row(examiner, source, copied, kind), await read_row(examiner, source, edited, kind))
        for edit, source, copied, edited in (*edited_rows(rows), *reworded_rows(rows))
    ]
    return Readings(natural, pairs)


async def read_row(examiner: Examiner, source: str, row: Labelled, english_as: Kind = Kind.ENGLISH) -> Example:
    """A row that the judge gives no score has no claims."""
    try:
        claims = await examiner.claims(row.sample.response or "", row.sample.user_input)
        cases = await examiner.cases(claims, _contexts(row))
        cases = [replace(case, kind=english_as) if case.kind == Kind.ENGLISH else case for case in cases]
        readings = await together(map(examiner.read, cases))
    except CellError:
        return Example(source, row, [])
    good = [not any(_overlaps(claim, span) for span in row.marked) for claim in claims]
    return Example(source, row, list(map(Claim, [case.kind for case in cases], readings, good)))


def edited_rows(rows: dict[str, list[Labelled]]) -> Iterator[tuple[str, str, Labelled, Labelled]]:
    """Natural rows have few such edits, so a model that was fitted on them alone would trust shared words."""
    documents = list(
        {row.group: (source, row) for source in rows if source != "records" for row in rows[source]}.values()
    )
    for name in EDITS:
        yield from islice(_edited(name, documents), PAIRS_AN_EDIT)


def reworded_rows(rows: dict[str, list[Labelled]]) -> Iterator[tuple[str, str, Labelled, Labelled]]:
    """The same for the shortest claims of good answers, which say a thing in their own words."""
    good = [(source, row) for source in ("answers", "summaries") for row in rows[source] if row.good]
    claims = {claim: (source, row) for source, row in good for claim in find_claims(row.sample.response or "")}
    plain = sorted((claim for claim in claims if PLAIN_SENTENCE.fullmatch(claim)), key=len)
    for name, edit in REWORDED.items():
        chance = random.Random(name)
        copies = ((claim, copy) for claim in plain if (copy := edit(claim, _contexts(claims[claim][1]), chance)))
        for claim, copy in islice(copies, PAIRS_AN_EDIT):
            source, row = claims[claim]
            yield name, source, _answered(row, claim, good=True), _answered(row, copy, good=False)


def _edited(name: str, documents: Sequence[tuple[str, Labelled]]) -> Iterator[tuple[str, str, Labelled, Labelled]]:
    chance = random.Random(name)
    for (source, row), (_, other) in pairwise(chance.sample(documents, len(documents))):
        others = [_contexts(row)] if EDITS[name] is move_number else _plain_sentences(other, chance) or [""]
        for sentence in _plain_sentences(row, chance):
            if copy := EDITS[name](sentence, chance.choice(others), chance):
                yield name, source, _answered(row, sentence, good=True), _answered(row, copy, good=False)
                break


def _plain_sentences(row: Labelled, chance: random.Random) -> list[str]:
    sentences = split_sentences(_contexts(row))
    plain = [each for each in sentences if PLAIN_SENTENCE.fullmatch(each) and find_claims(each) == [each]]
    return chance.sample(plain, len(plain))


def _contexts(row: Labelled) -> str:
    return "\n".join(row.sample.retrieved_contexts)


def _answered(row: Labelled, response: str, good: bool) -> Labelled:
    return replace(row, sample=replace(row.sample, response=response), good=good, marked=() if good else (response,))


async def _read_phrase(examiner: Examiner, row: Labelled) -> Example:
    """Whether the response gives the answer, where the reference is a bare phrase."""
    sample = row.sample
    phrases = find_claims(sample.reference or "", sample.user_input)
    if len(phrases) != 1 or not is_phrase(phrases[0]):
        return Example("correctness", row, [])
    [case] = await examiner.cases(phrases, "\n".join(find_claims(sample.response or "", sample.user_input)))
    features = await examiner.read_phrase(case.passage, case.claim, sample.user_input)
    return Example("correctness", row, [Claim(Kind.PHRASE, features, row.good)])


def _overlaps(claim: str, span: str) -> bool:
    """Whether the claim has over half of the span's pairs of words, or the span half of the claim's."""
    ours, theirs = all_words(claim), all_words(span)
    if len(theirs) == 1:
        return theirs[0] in ours
    our_pairs, their_pairs = set(pairwise(ours)), set(pairwise(theirs))
    shared = len(our_pairs & their_pairs)
    return shared > 0 and (2 * shared >= len(our_pairs) or 2 * shared > len(their_pairs))
