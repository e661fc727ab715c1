"""People's verdicts on rows and queries, and what they show of the judge. `docs/reviews.md` gives the rules."""
