"""A number, an amount, a date or a time, with all that it may mean."""

import unicodedata
from dataclasses import dataclass
from decimal import Decimal

# What a value asserts: "March 5, 2021" is a day of the year and the number 2021.
Reading = frozenset[Decimal | str]


@dataclass(frozen=True)
class Value:
    text: str
    start: int
    # Several where the spelling leaves it open, as "03/05/2021" does.
    readings: tuple[Reading, ...]
    # What it also shows to be true: a date has its month.
    implies: Reading = frozenset()
    # The lowest and highest number that it may stand for, if it is rounded: "over 300".
    bounds: tuple[Decimal, Decimal] | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def in_digits(self) -> bool:
        return any(map(str.isdecimal, unicodedata.normalize("NFKC", self.text)))

    def is_among(self, known: Reading) -> bool:
        if any(reading <= known for reading in self.readings):
            return True
        low, high = self.bounds or (1, 0)
        return low <= high and any(isinstance(each, Decimal) and low <= each <= high for each in known)
