"""Makes a true sentence false by rule. No model or person checks the copy, so a few may still be true."""

import random
import re
from collections.abc import Callable

# Takes the sentence, a text to borrow from, and a source of chance.
Edit = Callable[[str, str, random.Random], str | None]

# The number of a passage or a step is not a fact.
NUMBER = re.compile(r"(?<!passage )(?<!passages )(?<!step )(?<![\w.,])(?<!^)\d+\b", re.IGNORECASE)
VERB = re.compile(r"\b(?:(?:is|are|was|were|can|will|should|must)(?: ?not)?|do(?:es)? not)\b(?!'| no\b| only\b)")
NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]{2,}\b")
ENDING = re.compile(r" (?:in|on|at|for|with|by|after|during) (?:\w+ ){1,3}\w+(?=[.,])")


def change_number(sentence: str, _: str, chance: random.Random) -> str | None:
    def another(digits: str) -> str:
        return str(int(digits) + chance.choice([1, 2, 3, 7, 10]))

    return _replace_one(NUMBER, another, sentence, chance)


def move_number(sentence: str, source: str, chance: random.Random) -> str | None:
    numbers = [number for number in NUMBER.findall(source) if number not in sentence]
    return _replace_one(NUMBER, lambda _: chance.choice(numbers), sentence, chance) if numbers else None


def negate(sentence: str, _: str, chance: random.Random) -> str | None:
    def negated(verb: str) -> str:
        if verb.endswith("not"):
            return verb.removesuffix("not").strip()
        return "cannot" if verb == "can" else f"{verb} {chance.choice(['not', 'not', 'never'])}"

    return _replace_one(VERB, negated, sentence, chance)


def change_name(sentence: str, other: str, chance: random.Random) -> str | None:
    names = [name for name in NAME.findall(other) if name not in sentence]
    return _replace_one(NAME, lambda _: chance.choice(names), sentence, chance) if names else None


def add_detail(sentence: str, other: str, _: random.Random) -> str | None:
    detail = ENDING.search(other)
    return f"{sentence.rstrip('.')}{detail[0]}." if detail else None


def change_subject(_: str, other: str, __: random.Random) -> str | None:
    return other


def _replace_one(pattern: re.Pattern[str], new: Callable[[str], str], text: str, chance: random.Random) -> str | None:
    if not (places := list(pattern.finditer(text))):
        return None
    found = chance.choice(places)
    return text[: found.start()] + new(found[0]) + text[found.end() :]


EDITS: dict[str, Edit] = {
    "A number changed": change_number,
    "A negation added or removed": negate,
    "A number taken from another sentence": move_number,
    "A name changed": change_name,
    "A detail added": add_detail,
    "A sentence from another text": change_subject,
}
REWORDED: dict[str, Edit] = {
    "A number changed in a reworded sentence": change_number,
    "A reworded sentence negated": negate,
    "A number moved into a reworded sentence": move_number,
}
