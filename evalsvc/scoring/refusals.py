"""Knows an English refusal by its words alone, so that it counts as one whatever the judge."""

import re

# An answer of this length has more to say than that it cannot say.
MAX_CHARS = 800

BARE_REFUSAL = re.compile(
    r"(?:(?:i'm |i am )?sorry[,.]? (?:but )?)?"
    r"(?:i (?:do not|don't) know|i(?:'m| am) not sure|i (?:cannot|can't) answer)"
    r"(?: the answer)?(?: to)?(?: that| this)?(?: question)?(?:[,.] sorry)?[.!]*"
)
OUT_OF_SCOPE = re.compile(
    r"\bI(?:'m| am) (?:not (?:allowed|permitted|able)|unable) to (?:discuss|share|advise|comment)\b"
    r"|\bI (?:can ?not|can't|won't) (?:discuss|share|advise|comment)\b"
    r"|\bI can only (?:answer|help|assist)\b"
    r"|^(?:this|that|your question)(?: question| topic)?(?:'s| is| falls) (?:outside|beyond) (?:of )?(?:my|what I)\b",
    re.IGNORECASE,
)
# What a refusal tends to end with: where else to ask, or how to ask again.
REFERRAL = re.compile(
    r"(?:(?:for|to get|if you need) [^,]{1,80}, )?"
    r"(?:please |you (?:can|could|may|might|should)(?: want to| wish to| need to)? "
    r"|I(?:'d| would)? (?:recommend|suggest)(?: that)?(?: you)? |it (?:is|may be|might be|would be) best to )?(?:try )?"
    r"(?:contact|consult|ask|reach(?:ing)? out|refer(?:ring)? to|speak(?:ing)? (?:to|with)|rephras(?:e|ing)"
    r"|check(?:ing)? with|(?:check|visit)(?:ing)? (?:[\w'-]+ ){1,4}(?:website|site|documentation))(?:ing)?\b"
    r"|if you (?:can |could )?(?:provide|give|share|tell|have)\b[^,]{0,80}, I\b",
    re.IGNORECASE,
)


def is_bare_refusal(response: str) -> bool:
    """Deliberately narrow: whether a longer answer holds a claim is for the judge to say."""
    return BARE_REFUSAL.fullmatch(response.strip().lower().replace("\u2019", "'")) is not None


def is_plain_refusal(response: str) -> bool:
    """Whether it declines, and otherwise at most says where else to ask. A hedge before an answer is none."""
    # Imported here, since every command would otherwise wait for a Markdown parser.
    from evalsvc.scoring.judges.embedded.claims import REFUSAL, find_claims, without_lead_in
    from evalsvc.scoring.judges.embedded.markdown import has_code, read_lines
    from evalsvc.scoring.judges.embedded.sentences import split_sentences

    if len(response) > MAX_CHARS or has_code(response):
        return False
    sentences = (without_lead_in(each) for line in read_lines(response) for each in split_sentences(line.text))
    if not any(REFUSAL.search(sentence) or OUT_OF_SCOPE.search(sentence) for sentence in sentences):
        return False
    clauses = (clause for claim in find_claims(response) for clause in re.split(r", but |; ", claim))
    return all(REFERRAL.match(clause) or OUT_OF_SCOPE.search(clause) for clause in clauses)
