"""Finds the claims in an answer: its sentences, less those that assert nothing about the world."""

import re
from collections.abc import Iterator
from itertools import islice

from evalsvc.scoring.cells import NullReason
from evalsvc.scoring.errors import CellError
from evalsvc.scoring.judges.embedded.markdown import has_code, read_lines
from evalsvc.scoring.judges.embedded.sentences import split_sentences
from evalsvc.scoring.judges.embedded.words import all_words

# Each claim is looked up in every context, so without a limit the work would grow with the square of a row's size.
MAX_CLAIMS = 500


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_GIVEN = r"(?:provided|given|retrieved|available|supplied|above|relevant|requested)"
_SOURCE = (
    r"(?:passages?|contexts?|documents?|documentation|sources?|texts?|information|knowledge base|search results"
    r"|(?<=retrieved )data|(?<=provided )data)"
)
_SOURCES = rf"(?:(?:the|these|this|my) )?(?:{_GIVEN} )?{_SOURCE}(?: \d+(?:(?:, | and |, and | & )\d+)*)?(?: {_GIVEN})?"
# A document, but not a person: who said a thing is part of the claim. It is empty where a citation mark stood.
_NAMED = r"(?:(?:the|our|your) (?:[\w-]+ ){0,3}(?:guide|handbook|manual|policy|faq|article)|[\w-]+\.[a-z]{2,4})"
_ATTRIBUTION = r"(?:based on|according to|as (?:stated|mentioned|described|noted) in|as per)"
_ORIGIN = rf"(?: {_SOURCES}(?: in {_SOURCES})?| {_NAMED})?"
_CANNOT = r"(?:can ?not|can't|could not|couldn't|(?:am |was )?(?:unable|not able) to|wasn't able to|did not|didn't)"

LEAD_IN = _any_of(
    rf"^(?:(?:{_ATTRIBUTION}|from|per){_ORIGIN},"
    rf"|{_SOURCES} (?:also )?(?:states?|says?|mentions?|notes?|suggests?|indicates?) that|{_SOURCE} \d+:"
    r"|(?:sure|certainly|of course|hello|hi|sorry|i'm sorry|i am sorry|i apologi[sz]e|unfortunately|however|therefore"
    r"|additionally|also|so|in summary|to summari[sz]e|to sum up|in conclusion|overall|note)[,!:](?: but)?"
    r"|(?:(?:please )?note|it(?: is|'s) (?:also )?(?:clear|important to note|worth noting)) that"
    r"|the answer(?: to (?:the|your) question)? is:|i'm afraid(?: that)?"
    r"|(?:(?:short|final) )?answer:|tl;dr:|summary:|context:) ",
    # The same in other languages: "according to the documents provided".
    r"^(?:laut|gemäß|según|selon|d'après|secondo|segundo|de acordo com|de acuerdo con|volgens|согласно) "
    r"(?:[\w']+ ){0,2}(?:do[ck]ument|[ck]ontext|contest|informa|quelle|fuente|source|документ|контекст)\w*(?: \w+)?, ",
    r"^(?:laut|gemäß) (?:\w+ ){1,2}(?:dokumente?n?|kontext|informationen|quellen) ",
    r"^(?:根据|根據)\w{0,6}(?:资料|資料|文档|文件|信息|上下文)[\uff0c,]|^提供された\w{1,8}によると、",
)
AFTERTHOUGHT = _any_of(rf", {_ATTRIBUTION}{_ORIGIN}(?=\.?$)", rf" \({_ATTRIBUTION}{_ORIGIN}\)")
REFUSAL = _any_of(
    r"\bI (?:really |simply )?(?:do not|don't|dont) know\b",
    r"\bI(?:'m| am) (?:not sure|unsure|not certain|not aware)\b",
    r"\bI (?:(?:do not|don't) (?:have|see)|have no|found no) (?:[\w-]+ ){0,3}"
    r"(?:information|answer|idea|access|details|data|knowledge|context|mention)\b",
    rf"(?:\bI(?:'m)? |^){_CANNOT} (?:\w+ly )?(?:find|answer|help|assist|say|tell|determine|provide|give|locate)\b",
    rf"^{_SOURCES} (?:do not|does not|don't|doesn't|did not) (?:\w+ly )?"
    r"(?:say|mention|provide|contain|specify|include|state|answer|cover|give|address|offer|explain)\b",
    r"\b(?:not possible|impossible) to (?:answer|determine|tell|say)\b",
    r"^(?:there is|there's) (?:no|not enough|insufficient) (?:\w+ )?(?:information|mention)\b",
    r"^(?:no|not enough|insufficient) (?:relevant )?(?:information|answer|context)(?: \w+){0,2}\W*$",
    rf"\b(?:is not|isn't|are not|aren't) (?:\w+ly )?"
    rf"(?:mentioned|provided|specified|stated|covered|available|included|found) in {_SOURCES}\W*$",
    rf"^none of {_SOURCES} (?:says?|mentions?|provides?|contains?|specif\w+|covers?|address\w*|answers?)\b",
    rf"^no (?:relevant |matching )?{_SOURCE} (?:was |were |could be )?found\W*$",
)
COURTESY = _any_of(
    r"^(?:sure|certainly|of course|hello|hi(?: there)?|thanks|sorry|i'm sorry|good luck|you're welcome)\W*$",
    r"^(?:(?:that's|that is|what) an? )?(?:great|good|excellent) question\b",
    r"^(?:thanks|thank you)(?: for\b| so much\b|\W*$)",
    r"^(?:I )?hope (?:this|that)\b",
    r"^I(?:'d| would|'m| am)(?: be)? (?:happy|glad) to\b",
    r"^I can help(?: you)?(?: with (?:that|this))?\W*$",
    r"^I apologi[sz]e\b",
    r"^have a (?:nice|good|great)\b",
    r"\b(?:let me know|just ask\W*$)",
    r"\b(?:feel free|(?:do not|don't) hesitate) to (?:ask(?! your)|reach out(?! to| at| on| via))\b",
    r"^please (?:rephrase|clarify|provide more|try (?:another|a different) (?:query|question))\b",
    r"^(?:(?:click|read) here|(?:learn|read|find out) more(?: here)?)\W*$",
    r"^for (?:more|further) (?:information|details),? (?:please )?(?:see|refer to|visit|read)"
    r"(?: https?://\S+| [^\s\d@]+){1,8}$",
    r"^(?:see|refer to) (?:\S+ ){1,4}for (?:more |further )?(?:information|details)\W*$",
)
# What follows it can be a claim although what precedes it is a refusal.
CONTRAST = re.compile(r"[,;] (?:but|however,?|although|though) |; |(?<=not sure), |, (?:so|and) (?=please|let me|feel)")
ANNOUNCES = _any_of(
    r"^(?:here(?:'s| is| are)|below (?:is|are)) (?:an? |the )?(?:\w+ )?(?:summary|overview|breakdown)\D*$"
)
# "It costs $12 and includes:" leads in to a list, but first gives a figure.
FIGURE_FIRST = re.compile(r"\b\d.* and (?:\w+ ){0,3}[a-z]+:$")
YES_OR_NO = _any_of(r"^(?:yes|no|ja|nein|nee|oui|non|sí|sì|sim|não|да|нет|はい|いいえ|是的|不是|네|아니요|हाँ|नहीं)\W*$")
VERB = _any_of(r"\b(?:is|are|was|were|has|have|had|do|does|did|can|cannot|will|must|may|should)\b")
# Without a parser, a subject is certain only where a few plain words stand before one of these verbs.
SUBJECT = re.compile(
    r"(?!(?:It|He|She|They|There|This|That|These|Those|Here|I|We|You|If|When|In|On|At|For|To|As|After|Before)\b)"
    r"(?P<subject>[A-Z][\w'-]*(?: (?!that|which|who)[\w'-]+){0,4}?) (?:(?P<one>is|was|has)|are|were|have) "
)
PRONOUN = re.compile(r"(?:(?P<one>It|He|She)|They) (?!(?:\w+ ){1,4}(?:to|that)\b)")


def find_claims(text: str, question: str = "") -> list[str]:
    found = list(islice(_assertions(text), MAX_CLAIMS + 1))
    if len(found) > MAX_CLAIMS:
        raise CellError(NullReason.TOO_LONG, f"The embedded judge checks {MAX_CLAIMS} claims of a text at most.")
    # Headings, lead-ins to a list and a bare "Yes." only announce what the other sentences say.
    said = [claim for claim, aside in found if not aside]
    if full := [claim for claim in said if not (_only_announces(claim) or YES_OR_NO.match(claim))]:
        return _with_subjects(full)
    if not said and (has_code(text) or any(REFUSAL.search(line.text) for line in read_lines(text))):
        return []
    rest = said or [claim for claim, _ in found]
    return [f"{question} {claim}".strip() if YES_OR_NO.match(claim) else claim for claim in rest]


def is_phrase(text: str) -> bool:
    """Whether this is a short answer such as "Jackie Robinson", which asserts nothing without its question."""
    if len(text) > 100 or VERB.search(text) or text.rstrip().endswith("\u3002"):
        return False
    return len(all_words(text)) <= 12 and len(text.split()) <= (2 if text.rstrip().endswith((".", "\u0964")) else 8)


def _only_announces(claim: str) -> bool:
    return not FIGURE_FIRST.search(claim) if claim.endswith((":", "\uff1a")) else bool(ANNOUNCES.match(claim))


def _assertions(text: str) -> Iterator[tuple[str, bool]]:
    for line in read_lines(text):
        for claim in filter(None, map(_claim_in, split_sentences(line.text))):
            yield claim, line.aside


def _with_subjects(claims: list[str]) -> list[str]:
    """Give a claim that opens with a pronoun the subject of the one before it."""
    named = claims[:1]
    for claim in claims[1:]:
        before, pronoun = SUBJECT.match(named[-1]), PRONOUN.match(claim)
        if before and pronoun and bool(before["one"]) == bool(pronoun["one"]):
            claim = f"{before['subject']} {claim[pronoun.end() :]}"
        named.append(claim)
    return named


def without_lead_in(sentence: str) -> str:
    rest = AFTERTHOUGHT.sub("", sentence.replace("\u2019", "'").strip())
    while lead_in := LEAD_IN.match(rest):
        rest = rest[lead_in.end() :]
    return rest


def _claim_in(sentence: str) -> str:
    """The part of a sentence that asserts something, which may be none of it."""
    claim = without_lead_in(sentence)
    if REFUSAL.search(claim) or COURTESY.search(claim):
        clauses = CONTRAST.split(claim)
        claim = "; ".join(clause for clause in clauses if not (REFUSAL.search(clause) or COURTESY.search(clause)))
    return claim if any(map(str.isalnum, claim)) and not claim.endswith(("?", "\uff1f", "\u061f")) else ""
