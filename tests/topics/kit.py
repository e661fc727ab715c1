"""Questions on a few plain subjects, and jobs and tracks of them that need no judge."""

import json

from tests.support.api import strict_json, work
from tests.support.otlp import rag_trace

REFUNDS = [
    "How do I get a refund?",
    "Can I have a refund for my order?",
    "When will my refund arrive?",
    "I would like a refund, please",
    "Is it too late to ask for a refund?",
    "Who do I contact about a refund?",
]
PASSWORDS = [
    "How do I reset my password?",
    "I forgot my password",
    "Can I change my password?",
    "My password is not accepted",
    "Where do I set a new password?",
    "The password reset link has expired",
]
DOGS = [
    "May I bring my dog on the ferry?",
    "Are dogs allowed on board?",
    "Does my dog need a ticket for the ferry?",
    "Can a dog stay in the ferry cabin?",
    "Is there a deck for dogs on the ferry?",
    "Must dogs be on a lead on board?",
]


def rows(questions, found=True):
    ids = {"retrieved_context_ids": ["right" if found else "wrong"], "reference_context_ids": ["right"]}
    return [{"user_input": question, "response": "It depends.", **ids} for question in questions]


def job_of(api, rows, **fields):
    return f"/oneshot/jobs/{api.score(rows, **{'metrics': 'retrieval_recall'} | fields)['eval_uid']}"


def traces(questions, found=True, **options):
    return [
        rag_trace(
            {f"evalsvc.metadata.{name}": json.dumps(ids) for name, ids in row.items() if name.endswith("_ids")},
            row | {"retrieved_contexts": ["The terms."]},
            **options,
        )
        for row in rows(questions, found)
    ]


def ask(api, path, **filters):
    reply = api.get(f"{path}/topics", **filters)
    assert reply.status_code == 200, reply.content
    return strict_json(reply.content)


def ready(api, path, **filters):
    ask(api, path, **filters)
    work()
    reply = ask(api, path, **filters)
    assert reply["status"] == "ready", reply
    return reply


def about(reply, word):
    [topic] = [topic for topic in reply["topics"] if word in topic["name"].lower()]
    return topic
