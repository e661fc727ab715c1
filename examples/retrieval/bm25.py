"""A small search engine: Okapi BM25 over the help pages in corpus.jsonl."""

import json
import math
import re
from collections import Counter
from pathlib import Path

DOCUMENTS = [json.loads(line) for line in Path(__file__).with_name("corpus.jsonl").read_text("utf-8").splitlines()]
# How soon a repeated word stops adding to the score, and how much a long document is marked down.
SATURATION, LENGTH_WEIGHT = 1.2, 0.75
ENDING = re.compile(r"(?<=\w{3})(ing|ed|es|s|e)$")


class Retriever:
    """`stem` makes one word of "book", "books" and "booking". `fields` are the parts of a page that are searched."""

    def __init__(self, fields: str = "title text", stem: bool = False, k: int = 3) -> None:
        self.stem = stem
        self.k = k
        self.pages = [Counter(self.words(" ".join(page[name] for name in fields.split()))) for page in DOCUMENTS]
        self.mean_length = sum(page.total() for page in self.pages) / len(self.pages)
        self.pages_with = Counter(word for page in self.pages for word in page)

    def search(self, question: str) -> dict[str, list[dict[str, str]]]:
        """The best `k` pages, each with its `id` and `text`, best first."""
        words = self.words(question)
        scores = [sum(self.weight(word, page) for word in words) for page in self.pages]
        best = sorted(range(len(scores)), key=lambda index: -scores[index])[: self.k]
        return {"contexts": [DOCUMENTS[index] for index in best if scores[index] > 0]}

    def words(self, text: str) -> list[str]:
        words = re.findall(r"\w+", text.lower())
        return [ENDING.sub("", word) for word in words] if self.stem else words

    def weight(self, word: str, page: Counter[str]) -> float:
        rarity = math.log(1 + (len(self.pages) - self.pages_with[word] + 0.5) / (self.pages_with[word] + 0.5))
        length = 1 - LENGTH_WEIGHT + LENGTH_WEIGHT * page.total() / self.mean_length
        return rarity * page[word] * (SATURATION + 1) / (page[word] + SATURATION * length)
