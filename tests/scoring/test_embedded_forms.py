"""The many forms in which apps write one answer, one value or one record."""

import pytest

from evalsvc.scoring.judges.embedded.claims import find_claims
from evalsvc.scoring.judges.embedded.language import language_of, languages_in
from evalsvc.scoring.judges.embedded.markdown import has_code
from evalsvc.scoring.judges.embedded.records import as_facts
from evalsvc.scoring.judges.embedded.sentences import split_sentences
from evalsvc.scoring.judges.embedded.values import find_values, known_from, respelled

FACT = "The warranty covers the battery for 24 months"
HTML_TABLE = "<table><tr><th>Plan</th><th>Seats</th></tr><tr><td><b>Basic</b></td><td>5</td></tr></table>"


@pytest.mark.parametrize(
    "mark",
    [
        "【source】",
        " [^1^]",
        " [†1]",
        " [a]",
        " [@moss2020]",
        " [Warranty Guide, Section 4]",
        " [[Warranty Guide]]",
        " [3f9a2c7e-11aa-4bcd-9e21-77aa01bc99de]",
        " [Data: Reports (2, 7); Entities (5)]",
        " (Warranty Guide, p. 4)",
        " (Warranty Terms 2024.pdf)",
        " (see section 4.2)",
        " (Moss 2020; Hale 2021)",
        " ([Warranty Guide](https://example.org/w))",
        " [example.org](https://example.org/w)",
        " [2](https://example.org/w)",
        ", as stated in [2]",
        " (as mentioned in passage 2)",
        " ##2$$",
        " {{doc_2}}",
        " :contentReference[oaicite:0]{index=0}",
        ' <source id="2"/>',
        " <citation>2</citation>",
        '<sup><a href="https://example.org/1">1</a></sup>',
        "^[1]^",
        "¹,²",
    ],
)
def test_a_citation_mark_is_no_part_of_its_claim(mark):
    assert find_claims(f"{FACT}{mark}.") == [f"{FACT}."]


@pytest.mark.parametrize(
    "dress",
    [
        "According to [1], @",
        "According to the warranty guide [2], @",
        "Based on the information provided in the documents, @",
        "Laut den bereitgestellten Dokumenten @",
        "Según el contexto proporcionado, @",
        "**TL;DR:** @",
        "Context: @",
        "Reference: guide.pdf. @",
        '<cite index="1-2">@</cite>',
        "<answer>@</answer>",
        "<h2>Warranty</h2><p>@</p>",
        "<details><summary>Details</summary>\n\n@\n\n</details>",
        "> [!NOTE]\n> @",
        "> @\n> — Warranty Guide, 2024",
        "**Step 1: Check your cover**\n@",
        "*Overview*\n\n@",
        "- Overview\n  - @",
        "## Context\n- @",
        "Here's a summary of the terms.\n\n@",
        "Sources:\n- Guide\n\nAnswer:\n- @",
        "@ [Warranty Guide](https://example.org/w)",
        "@ https://example.org/w/2024",
        "@ For more information, see [the guide](https://example.org/w).",
        "@ If you have any other questions, just ask!",
        "@\n\nSource(s): Warranty Guide",
        "@\n\nSource 1: Warranty Guide\nSource 2: FAQ",
        "@\n\n### Sources and references\n- Warranty Guide",
        "@\n\nŹródła:\n- Przewodnik",
        "@\n\n---\n[1] Warranty Guide, 2024 edition\n[2] Support FAQ",
        "@\n\n¹ Warranty Guide, 2024 edition",
        "```\n@\n```",
        "```text\n@\n```\nHope this helps!",
        '{"answer": "@", "citations": [{"id": 1}], "confidence": 0.92}',
    ],
)
def test_dress_neither_adds_a_claim_nor_hides_one(dress):
    answer = dress.replace("@", f"{FACT}.")
    assert find_claims(answer) == [f"{FACT}."]
    assert not has_code(answer)


@pytest.mark.parametrize(
    "claim",
    [
        "The valid range is [1, 50].",
        "Breakfast costs $5 [not included in the rate].",
        "Send <your name> to the desk.",
        "According to the mayor, the pier is safe.",
        "For more information, visit our office at 12 Hill Street.",
        "Click [Save].",
        "Don't hesitate to ask your doctor.",
        "3. März 2024",
    ],
)
def test_what_only_resembles_presentation_is_kept(claim):
    assert find_claims(claim) == [claim]


@pytest.mark.parametrize(
    ("answer", "claims"),
    [
        ("It has [9](https://example.org) seats.", ["It has 9 seats."]),
        ("Book at [example.org](https://example.org).", ["Book at example.org."]),
        ("It holds 10<sup>3</sup> litres.", ["It holds 10^3 litres."]),
        ("It costs ~~$15~~$12.", ["It costs $12."]),
        ("Wrap it in `<b></b>`.", ["Wrap it in <b></b>."]),
        ("Apply in person.\n\nDocuments:\n- Passport", ["Apply in person.", "Passport"]),
        ("It costs $12 and includes:\n- 5 seats", ["It costs $12 and includes:", "5 seats"]),
        ("Paris\n\nIt lies on the banks of a river.", ["Paris", "It lies on the banks of a river."]),
        ("- Apples\n  - red", ["Apples", "red"]),
        ("Follow these 12 steps:\n- Wait", ["Wait"]),
        ("- **Basic**\n  - Price: $12\n- **Team**\n  - Price: $30", ["Basic: Price: $12", "Team: Price: $30"]),
        ("## Prices\n- Basic: $12\n- Team: $30", ["Basic: $12", "Team: $30"]),
        ("| # | Plan | SSO | Source |\n|-|-|-|-|\n| 1 | Basic | ❌ | Price list |", ["Plan: Basic; SSO: no."]),
        ("| Source | Share |\n|-|-|\n| Wind | 20% |", ["Source: Wind; Share: 20%."]),
        (HTML_TABLE, ["Plan: Basic; Seats: 5."]),
        ('{"answer": "It is open.", "fee": 5}', ["It is open.", "fee: 5."]),
        ("It is free, so let me know if you need more.", ["It is free"]),
        ("I'm not sure, parking is probably free.", ["parking is probably free."]),
    ],
)
def test_structure_keeps_its_meaning(answer, claims):
    assert find_claims(answer) == claims


@pytest.mark.parametrize(
    "answer",
    [
        "I'm afraid the documents don't say anything about parking.",
        "None of the provided documents mention parking.",
        "The requested information is not available in the retrieved data. Please try another query or topic.",
        "No relevant documents were found.",
    ],
)
def test_an_apps_stock_refusal_has_no_claims(answer):
    assert find_claims(answer) == []


@pytest.mark.parametrize("sentence", ["Stichtag: 3. März 2024.", "Es sind 2,5 Mio. Euro.", "Es gibt z. B. Obst."])
def test_a_german_point_may_not_end_a_sentence(sentence):
    assert list(split_sentences(f"{sentence} Das stimmt.")) == [sentence, "Das stimmt."]


@pytest.mark.parametrize(
    ("told", "same", "other"),
    [
        ("2,000,000", "$2MM", "$3MM"),
        ("1,500,000", "one and a half million", "half a million"),
        ("2.000.000.000", "2 mil millones", "2 millones"),
        ("$2-3 million", "$2 million", "$4 million"),
        ("1.5", "1 1/2", "1 1/4"),
        ("0.5", "½", "¾"),
        ("1,980", "~2,000", "~3,000"),
        ("312", "300+", "400+"),
        ("35,000", "3万5000", "3万6000"),
        ("120,000,000", "1억 2천만", "1억 3천만"),
        ("1500", "\uff11\uff0c\uff15\uff10\uff10", "\uff11\uff0c\uff16\uff10\uff10"),
        ("1500", "\u0661\u066c\u0665\u0660\u0660", "\u0661\u066c\u0666\u0660\u0660"),
        ("It needs Python 3.10.", "3.10", "3.1"),
        ("04-Mar-2024", "March 4, 2024", "March 4, 2023"),
        ("3/14/24", "March 14, 2024", "March 14, 2023"),
        ("03.05.2024", "3. Mai 2024", "5. März 2024"),
        ("2024-03", "2024年3月", "April 2024"),
        ("March 3-5, 2024", "5 March 2024", "6 March 2024"),
        ("2024-03-03", "二\u3007二四年三月三日", "二\u3007二四年五月三日"),
        ("2024-03-03", "3 марта 2024", "3 мая 2024"),
        ("2024-05-03", "3 मई 2024", "3 मार्च 2024"),
        ("18:00", "six p.m.", "six a.m."),
        ("18:00", "6 in the evening", "6 in the morning"),
        ("18:30", "18 h 30", "18 h 45"),
        ("18:30", "午後6時半", "午前6時半"),
        ("6 p.m.", "오후 6시", "오후 8시"),
    ],
)
def test_a_value_is_known_in_any_spelling_and_a_changed_one_is_not(told, same, other):
    known = known_from(find_values(told))
    assert [[value.is_among(known) for value in find_values(text)] for text in (same, other)] == [[True], [False]]


def test_may_as_a_verb_is_no_month():
    assert [value.text for value in find_values("Children under 5 may enter from 5 May.")] == ["5", "5 May"]


@pytest.mark.parametrize(
    ("told", "same", "other"),
    [
        ("90 minutes", "1.5 hours", "90 hours"),
        ("90 minutes", "1 hour and 30 minutes", "1 hour 40 minutes"),
        ("90 minutes", "an hour and a half", "half an hour"),
        ("24 months", "two years", "3 years"),
        ("48 Stunden", "2 Tage", "3 Tage"),
        ("1-2 weeks", "7 to 14 days", "14 days"),
        ("2 weeks", "14 days", "14 business days"),
        ("5 km", "5,000 metres", "5,000 grams"),
    ],
)
def test_a_measure_is_converted_to_the_claims_unit(told, same, other):
    assert respelled(f"It is {told} long.", same) == f"It is {same} long."
    assert respelled(f"It is {told} long.", other) == f"It is {told} long."


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ('Tool result: {"raining": false}', ["Tool result:", "raining: no."]),
        ("{'plan': 'Team',\n 'sso': False}", ["plan: Team.", "sso: no."]),
        ('[{"name": "Team", "limits": {"seats": 20}}]', ["name: Team; limits seats: 20."]),
        (
            '{"a": {"limits": {"seats": 5}}, "b": {"limits": {"seats": 9}}}',
            ["a limits seats: 5.", "b limits seats: 9."],
        ),
        ("plan;fee\nBasic;5,50\nTeam;20", ["plan: Basic; fee: 5,50.", "plan: Team; fee: 20."]),
        ("plan,2024\nBasic,5\nTeam,20", ["plan: Basic; 2024: 5.", "plan: Team; 2024: 20."]),
        ("| Plan | SSO |\n|--|--|\n| Team | ✓ |", ["Plan: Team; SSO: yes."]),
        (HTML_TABLE, ["Plan: Basic; Seats: 5."]),
    ],
)
def test_a_value_in_a_record_keeps_what_it_belongs_to(text, facts):
    assert list(filter(None, as_facts(text).splitlines())) == facts


def test_foreign_names_do_not_make_a_text_foreign():
    record = '{"name": "José Álvarez", "city": "São Paulo", "street": "Rua dos Três Irmãos", "role": "admin"}'
    assert languages_in(as_facts(record)) <= {"en"}
    assert language_of("Vincent van Gogh, Ludwig van der Rohe") is None
    assert language_of("El Museo de Arte abre a las diez.") == "es"
