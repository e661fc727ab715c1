"""Which of three settings finds the right help page? This needs no server, key or model."""

from pathlib import Path

from bm25 import Retriever

from evalsvc_sdk import evaluate, rank

QUESTIONS = Path(__file__).with_name("questions.csv")
COLUMNS = {"user_input": "Question", "reference_context_ids": "Pages"}
SETTINGS = [
    {"fields": "title", "stem": False},
    {"fields": "title text", "stem": False},
    {"fields": "title text", "stem": True},
]

results = [evaluate(QUESTIONS, Retriever(**params).search, columns=COLUMNS, params=params) for params in SETTINGS]
print(rank(results, metrics=["retrieval_mrr", "retrieval_recall"]))
