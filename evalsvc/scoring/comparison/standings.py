from enum import StrEnum


class Standing(StrEnum):
    BEST = "best"
    NO_CLEAR_DIFFERENCE = "no_clear_difference"
    WORSE = "worse"
    INCOMPLETE = "incomplete"
