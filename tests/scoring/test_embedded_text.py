import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from evalsvc.scoring.errors import CellError
from evalsvc.scoring.judges.embedded.cases import find_cases
from evalsvc.scoring.judges.embedded.claims import MAX_CLAIMS, find_claims
from evalsvc.scoring.judges.embedded.fit import Kind
from evalsvc.scoring.judges.embedded.language import language_of, languages_in
from evalsvc.scoring.judges.embedded.passages import Source, split_passages
from evalsvc.scoring.judges.embedded.records import as_facts
from evalsvc.scoring.judges.embedded.sentences import MAX_SENTENCE_CHARS, split_sentences
from evalsvc.scoring.judges.embedded.values import find_values, known_from, respelled
from evalsvc.scoring.judges.embedded.words import negations_differ


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Moss met J. R. Hale at 6 p.m. on Sunday.", "They paid 3.50 euros."],
        ["Take bus No. 5 to the pier.", "Is it far?", "No.", "It is close!"],
        ['She said "Stop."', "He stopped."],
        ["it opens at nine.", "it shuts at five."],
        ["Sie öffnete am 5. März.", "Sie ist groß."],
        ["यह खुला है।", "वह बंद है।"],
    ],
)
def test_sentences_end_where_a_reader_ends_them(sentences):
    assert list(split_sentences(" ".join(sentences))) == sentences


@seed(1)
@given(st.lists(st.sampled_from(["word", "Word", " ", ". ", "?", "\n", "\t", "x" * 700, "y " * 400, "\u3002"])))
def test_splitting_loses_nothing_and_bounds_every_piece(parts):
    text = "".join(parts)
    sentences = list(split_sentences(text))
    assert all(len(sentence) <= MAX_SENTENCE_CHARS for sentence in sentences)
    assert "".join(sentences).replace(" ", "") == "".join(text.split())
    assert " ".join(split_passages(text)) == " ".join(sentences)


def test_claims_leave_out_what_asserts_nothing():
    answer = (
        "Great question! Based on the provided context, refunds take **30 days** [1].\n"
        "## Steps\nDo the following:\n1. Fill in the form (Passage 2).\n- Post it.\n"
        "I hope this helps! Anything else?"
    )
    assert find_claims(answer) == ["refunds take 30 days.", "Fill in the form.", "Post it."]


@pytest.mark.parametrize(
    "answer",
    [
        "I don't know.",
        "I don\u2019t know",
        "I could not find that in the documents.",
        "I'm sorry, but I do not have enough information to answer that. Let me know if I can help otherwise.",
        "Unable to answer based on given passages.",
        "The provided context does not mention the price.",
        "Thanks for asking!",
        "...",
    ],
)
def test_refusals_and_courtesies_have_no_claims(answer):
    assert find_claims(answer) == []


@pytest.mark.parametrize(
    "answer", ["We cannot provide refunds.", "Doctors do not know the cause.", "Thanks to the tide, it is late.", "42"]
)
def test_claims_that_resemble_refusals_are_kept(answer):
    assert find_claims(answer) == [answer]


def test_a_claim_after_a_refusal_is_kept():
    assert find_claims("I could not find the price, but the trip takes an hour.") == ["the trip takes an hour."]


def test_a_bare_yes_takes_its_meaning_from_the_question():
    assert find_claims("Yes.", "Is shipping free?") == ["Is shipping free? Yes."]
    assert find_claims("Yes. Shipping is free.", "Is shipping free?") == ["Shipping is free."]


def test_too_many_claims_are_refused_rather_than_cut():
    assert len(find_claims("The sky is blue. " * MAX_CLAIMS)) == MAX_CLAIMS
    with pytest.raises(CellError) as raised:
        find_claims("The sky is blue. " * (MAX_CLAIMS + 1))
    assert raised.value.reason == "too_long"


@pytest.mark.parametrize(
    "answer",
    [
        "Loans last 21 days [doc3].",
        "Loans last 21 days [1][2], [3].",
        "Loans last 21 days.[^a]\n\n[^a]: The lending rules of 2024",
        "Loans last 21 days【4:0†rules.pdf】.",
        "Loans last 21 days [[1]](https://example.org/1).",
        "Loans last 21 days ([source](https://example.org/1)).",
        "Loans last 21 days [Source: rules.pdf, p. 3].",
        "Loans last 21 days (Source: the handbook).",
        "Loans last 21 days (Moss et al., 2020).",
        "Loans last 21 days<sup>2</sup>.",
        "Loans last 21 days.¹",
        "Loans last [21 days](https://example.org/2024).",
        "Loans last 21 days. Source: handbook, chapter 3",
        "# Lending\n\n**How long**\n> Loans last *21* days.\n\n---",
        "Loans last 21 days.\n\n### References\n1. Lending rules, 2024 edition.\n2. https://example.org",
        "Loans last 21 days.\n\nQuellen:\n[1] Leihordnung, Seite 4.",
        "Loans last 21 days.\n\n```sh\nshelf renew --days 99\n```",
        "```markdown\nLoans last 21 days.\n```",
        "    Loans last 21 days.",
    ],
)
def test_presentation_is_no_claim(answer):
    assert find_claims(answer) == ["Loans last 21 days."]


@pytest.mark.parametrize(
    ("answer", "claims"),
    [
        ("| Plan | Price |\n|--|--|\n| **Basic** | $12 [1] |", ["Plan: Basic; Price: $12."]),
        ("Sources\n- rules.pdf\n\nThe fee is $5.", ["The fee is $5."]),
        ("Sources:\n- Spinach\n- Lentils", ["Spinach", "Lentils"]),
        ("Read `rows[0]` with load().", ["Read rows[0] with load()."]),
        ("The room has 20 m² (about 215 square feet).", ["The room has 20 m² (about 215 square feet)."]),
        ("**Paris**", ["Paris"]),
        ("42.", ["42."]),
        ('{"dueDate": "2024-06-03"}', ["due date: 2024-06-03."]),
        ("```sh\nshelf renew\n```", []),
        ("## Answer\nI don't know.", []),
        ("The museum is free. It opens at nine.", ["The museum is free.", "The museum opens at nine."]),
        ("The museum is free. It is wise to book.", ["The museum is free.", "It is wise to book."]),
    ],
)
def test_what_an_answer_asserts_is_kept(answer, claims):
    assert find_claims(answer) == claims


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        (
            'Found:\n{\n "orderId": 7,\n "box": {"gift_wrap": false, "note": null, "tags": ["a", "b"]}\n}\nDone.',
            ["Found:", "order id: 7.", "box gift wrap: no.", "box note: unknown.", "box tags: a, b.", "Done."],
        ),
        ('[{"plan": "Basic", "price": 12}, {"plan": "Family"}]', ["plan: Basic; price: 12.", "plan: Family."]),
        ("{'open': True}", ["open: yes."]),
        ("| Plan | Price |\n|---|---|\n| Basic | $12 |", ["Plan: Basic; Price: $12."]),
        ("plan,price\nBasic,12\nFamily,30", ["plan: Basic; price: 12.", "plan: Family; price: 30."]),
        ('{"cut": "sho', ['{"cut": "sho']),
        (
            "It costs 1,200.\nIt seats 3,000.\nIt runs 4,000 km.",
            ["It costs 1,200.", "It seats 3,000.", "It runs 4,000 km."],
        ),
    ],
)
def test_records_and_tables_are_read_as_facts_with_their_keys(text, facts):
    assert list(filter(None, as_facts(text).splitlines())) == facts


def test_a_passage_has_the_sentences_with_the_claims_words():
    filler = " ".join(f"Locker {number} is by the door." for number in range(100))
    source = Source(f"{filler} The museum is on Hill Street. It opens at 09:00. Entry is free.")
    [case] = find_cases(["The museum opens at 9 am."], source)
    assert case.passage == "The museum is on Hill Street. It opens at 09:00."
    assert case.premise == "The museum is on Hill Street. It opens at 9 am."


@pytest.mark.parametrize(
    ("claim", "passage", "new"),
    [
        ("It costs 1,200 or 3.50 at 6:40.", "It costs 1200 or 3.5 at 06:40.", []),
        ("The 2nd boat has 25 seats and 12 oars.", "The second boat has twenty-five seats and twelve oars.", []),
        ("Step 4 of passage 2 takes 14 days.", "It takes 140 days.", ["14"]),
        ("It is 3.5 miles.", "It is 3 miles, or 5 by road.", ["3.5"]),
        ("$1,500,000, 40k and 250,000", "$1.5M, 40 000 and two hundred and fifty thousand", []),
        ("$1.5 billion and 120", "$1.5M and 120,000", ["1.5 billion", "120"]),
        ("1.200,50 und 1,20,000", "1,200.5 and 12万", []),
        ("6 p.m., noon and 9 am", "18:00, 12:00 and 9 to 11 am", []),
        ("6 a.m. and 6:30 pm", "18:00 and 06:30", ["6 a.m.", "6:30 pm"]),
        ("5 March 2021, March 2021, 05/03/2021, 2021年3月5日, 5. März", "2021-03-05", []),
        ("May 3, 2021 and March 5, 2022", "2021-03-05", ["May 3, 2021", "March 5, 2022"]),
        ("over 300, about 2,000 and 1.5 million", "312, 1,980 and 1,512,000", []),
        ("over 400 and about 23", "312 and 20", ["400", "23"]),
        ("二十一 and २१, but 九", "21", ["九"]),
        ("version 1.2.4", "version 1.2.3", ["1.2.4"]),
    ],
)
def test_values_are_compared_by_value(claim, passage, new):
    known = known_from(find_values(passage))
    assert [value.text for value in find_values(claim) if not value.is_among(known)] == new


def test_only_a_shared_value_is_respelled():
    assert respelled("The first cost $1.5M, not $2M.", "One cost $1,500,000.") == "The first cost $1,500,000, not $2M."


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Refunds take 30 days.", "en"),
        ("Luis Alberto Suárez Díaz", None),
        ("Tokyo (東京) is big.", "en"),
        ("Der Versand kostet 5 Euro.", "de"),
        ("Je ne sais pas.", "fr"),
        ("延長は九回までです。", "ja"),
    ],
)
def test_only_plain_signs_make_a_text_foreign(text, language):
    assert language_of(text) == language


def test_a_record_with_english_keys_is_english():
    record = '{"order": {"id": "A-1042", "status": "shipped", "total": 59.9, "carrier": "DHL", "eta": "2024-06-03"}}'
    assert languages_in(as_facts(record)) <= {"en"}


def test_a_claim_is_read_by_the_models_for_its_language_and_its_sources():
    english, german = "The library is closed on Sundays.", "Die Bibliothek ist sonntags geschlossen."
    pairs = [(english, english), (german, german), (english, german), (german, english)]
    kinds = [find_cases([claim], Source(text))[0].kind for claim, text in pairs]
    assert kinds == [Kind.ENGLISH, Kind.OTHER_LANGUAGE, Kind.ACROSS_LANGUAGES, Kind.ACROSS_LANGUAGES]


PIECES = [
    *"{}[]\"'|,.:-/ \n\t*#`<>$%1092५二万月İ\u017f\x00\ud800",
    "May ",
    "am",
    "one ",
    "hundred ",
    "1.2",
    "```",
    "Source",
    "ß",
]


@seed(2)
@given(*[st.lists(st.sampled_from(PIECES), max_size=30).map("".join)] * 2)
def test_any_text_can_be_read(answer, context):
    claims = find_claims(answer)
    try:
        cases = find_cases(claims, Source(context))
    except CellError as error:
        cases = error.reason
    assert cases == "unreadable_language" or [case.claim for case in cases] == claims


@pytest.mark.parametrize(
    ("claim", "passage", "differ"),
    [
        ("Dogs are not allowed.", "Dogs are allowed. Cats are not charged.", True),
        ("Dogs are allowed.", "Dogs aren't allowed.", True),
        ("You cannot return a gift card.", "Gift cards can't be returned.", False),
        ("Dogs are allowed.", "Dogs are allowed. Cats are not charged.", False),
        ("It is not only cheap but quick.", "It is cheap and quick.", False),
    ],
)
def test_negations_are_compared_by_what_they_deny(claim, passage, differ):
    assert negations_differ(claim, passage) == differ
