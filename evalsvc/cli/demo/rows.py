"""Made-up queries that only the demo's track gets: a subject that the documents lack, and a conversation."""

from typing import Any

Row = dict[str, Any]

PARKING = "The car park at Port Alder has 120 spaces."
CABINS = "The night sailing has twelve private cabins. A cabin costs 40 euros and sleeps two people."
BOOKING = "To book a cabin, choose it under Extras when you buy your ticket."


def _row(case: str, question: str, answer: str, *contexts: str) -> Row:
    return {"case": case, "user_input": question, "response": answer, "retrieved_contexts": contexts}


FAILING_TOPIC = [
    _row("retrieval_miss", question, PARKING, PARKING)
    for question in (
        "Is there a charger for my electric car?",
        "Can I charge my electric car during the crossing?",
        "How much does charging an electric car cost?",
        "Do I need my own cable to charge an electric car?",
        "How fast are your electric car chargers?",
    )
]

CONVERSATION = [
    _row(
        "good",
        "Are there cabins on the night sailing?",
        "Yes, the night sailing has twelve private cabins. Shall I explain how to book a cabin?",
        CABINS,
    ),
    _row("good", "Yes please", BOOKING, BOOKING),
    _row("invented", "And how much does it cost?", "A cabin costs 15 euros, with breakfast included.", CABINS),
    _row("good", "Thank you!", "You're welcome!"),
]
