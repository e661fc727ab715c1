"""Recognises the ways in which an answer points to its sources. None of them asserts anything."""

import re

from evalsvc.scoring.judges.embedded.words import FUNCTION_WORDS

# The text of a link stands between these two, since a link is often a citation.
LINK_START, LINK_END = "\ue000", "\ue001"

_SOURCE = (
    r"(?:source(?:s|\(s\))?|references?|refs?|citations?|cite|quellen?|fuentes?|fontes?|font[ei]|bron(?:nen)?"
    r"|références?|refer[eê]ncias?|riferimenti|źródł[ao]|kaynak(?:lar)?|källor|sumber|nguồn|источники?|المصادر|المصدر"
    r"|出典|引用|来源|來源|参考(?:文献|资料|資料)?|출처|स्रोत)"
)
# These name a source only beside a number or a word above. "Documents:" may start a list of what to bring.
_PART = r"(?:doc(?:ument)?s?|passages?|contexts?|chunks?)"
_ADDRESS = r"(?:https?://|www\.)[^\s)\]]+"
_FILE = rf"{_ADDRESS}|\b[\w-]{{1,80}}\.(?:pdf|docx?|md|txt|html?|csv|xlsx?|pptx?|json)\b"
_PAGE = r"\b(?:pp?\.|pages?) ?\d"
_PLACE = rf"{_PAGE}|(?:\b(?:section|chapter|seite|página)|§) ?\d"
_MARK = r"[\^†]?[\w#.:-]{0,20}?[ _-]?\d{1,4}\^?"
_MARKS = rf"{_MARK}(?: ?[,;\u2013-] ?{_MARK}){{0,20}}"
_RAISED = "[⁰¹²³⁴-⁹]"
_LINK = rf"{LINK_START}[^{LINK_END}]{{0,200}}{LINK_END}"
_AUTHOR = r"(?-i:[A-Z])[\w-]{1,30}"
_YEAR = r"(?:19|20)\d\d[a-z]?"
_AUTHORS = rf"{_AUTHOR}(?: et al\.?| (?:and|&) {_AUTHOR})"
_CLAUSE_END = r"(?=\s*(?:[.,;:!?。[]|$))"
_NEXT_IS_NO_NOUN = rf"(?! (?!(?:{'|'.join(sorted(FUNCTION_WORDS))})\b)(?-i:[a-z]))"


def _not_after(words: str) -> str:
    return "".join(rf"(?<!\b{word} )" for word in words.split())


# In "the range is [1, 10]", "click [Save]" and "book at example.org" the sentence needs what follows.
_NO_VERB_BEFORE = _not_after("is are was were be returns range interval click press select choose tap type")
_NO_PREPOSITION_BEFORE = _not_after("at on to from via visit")

CITATIONS = (
    # Marks that one vendor or framework writes.
    r"【(?:[^【】]{0,80}[\d†][^【】]{0,80}|source)】|\ue200[^\ue201]{0,200}\ue201|##\d{1,3}\$\$|\[cite_start\]",
    rf":contentReference\[[^\]]{{0,40}}\]\{{[^}}]{{0,40}}\}}|\{{\{{{_MARK}\}}\}}|\uff3b{_MARKS}\uff3d",
    # A tag around a mark. One around several words encloses the claim that it backs.
    r"<(cite|citation|ref|source)\b[^<>]{0,200}>(?:[^<>\s]{0,80}|[^<>]{0,20})</\1>",
    r"<(?:cite|citation|ref|source)\b[^<>]{0,200}/>",
    # Raised marks. After a digit or a short word they are powers, as in "m²".
    r"(?:(?<=[^\w>])|(?<=[^\W\d]{3}))<sup\b[^<>]{0,200}>.{0,200}?</sup>|<sup\b[^<>]{0,200}>[\[<].{0,200}?</sup>",
    rf"(?:(?<=[.,!?])|(?<=[^\W\d]{{4}})){_RAISED}+(?:[, ]{_RAISED}+)*|⁽{_RAISED}+⁾|\^\[?\d{{1,3}}\]?\^|[†‡](?!\w)",
    # Links: in brackets, to a site or a file by its name, or with a mark as their text.
    rf"\((?:see )?{_LINK}(?:[,;] {_LINK})*\)|{LINK_START}\[[^{LINK_END}]{{0,200}}\]{LINK_END}",
    rf"{LINK_START}\W*(?:(?:{_SOURCE}|{_PART}) ?\d*|\d\d?)\W*{LINK_END}{_NEXT_IS_NO_NOUN}",
    # Square brackets: numbers and keys anywhere, and a title or an id at the end of a clause.
    rf"{_NO_VERB_BEFORE}\[\[?{_MARKS}\]\]?(?:,(?= ?\[))?|\[[\^@][\w-]{{1,40}}\]",
    rf"\[(?:(?:{_SOURCE}|{_PART})\b|[^\[\]]{{0,120}}?(?:{_FILE}|{_PLACE}))[^\[\]]{{0,120}}\]",
    rf"{_NO_VERB_BEFORE}(?<=[ .\]])\[\[?(?:(?-i:[A-Z])[^\[\]]{{0,120}}|[\w-]{{1,60}})\]\]?{_CLAUSE_END}",
    # Round brackets hold claims too, so they need a sign of a source.
    rf"[(\uff08](?:see |from |cf\. |\w{{1,12}}: )?(?:(?:{_SOURCE}|{_PART}) ?[:\uff1a#\d]|{_FILE}|{_PLACE})"
    r"[^()]{0,120}?[)\uff09]",
    rf"\((?:see )?(?-i:[A-Z0-9][\w.&-]*,? ){{1,8}}(?:{_FILE}|{_PLACE})[^()]{{0,20}}\)",
    rf"[(\[](?:{_AUTHORS},?|{_AUTHOR},) {_YEAR}[)\]]",
    rf"\((?:{_AUTHORS}|{_AUTHOR}),? {_YEAR}(?:; (?:{_AUTHORS}|{_AUTHOR}),? {_YEAR}){{1,9}}\)",
)
CITATION = re.compile("|".join(f" ?(?:{pattern})" for pattern in CITATIONS), re.IGNORECASE)
# Links and addresses that follow a finished sentence, or name a site at the end of one.
TRAILING_LINK = re.compile(
    rf"(?<=[.!?。])(?:[ ,]{{0,2}}(?:{_LINK}|{_ADDRESS})){{1,20}}\.?$"
    rf"| {_NO_VERB_BEFORE}{_NO_PREPOSITION_BEFORE}{LINK_START}[\w.-]{{1,80}}\.[a-z]{{2,4}}{LINK_END}{_CLAUSE_END}",
    re.IGNORECASE,
)
EMPTY_BRACKETS = re.compile(r"(?<!\w) ?\([ ,;]{0,9}\)| \([ ,;]{0,9}\)")

SOURCES_HEADING = re.compile(
    rf"\W*(?:(?:{_SOURCE}|{_PART}) (?:used|consulted|cited|retrieved)|(?:cited|retrieved) (?:{_SOURCE}|{_PART})"
    rf"|{_SOURCE}(?: {_PART}| (?:and|&) \w+(?: reading)?)?|related (?:articles|links|documents|pages)"
    r"|bibliography|footnotes|further reading|see also)(?: \(\d+\))?\W*",
    re.IGNORECASE,
)
# It opens a line or a sentence, and the names of sources follow.
SOURCES_LABEL = re.compile(rf"(?:^\W{{0,3}}|(?<=[.!?]) |(?<=。)){_SOURCE}(?: \d\d?)? ?[:\uff1a] ?", re.IGNORECASE)
FOOTNOTE = re.compile(rf"\[(?:{_MARK}|\^[\w-]+)\]:")
# "[1] The handbook", and the name under a quotation.
ENTRY = re.compile(rf"\[{_MARK}\] |{_RAISED}+ ?\w|\u2014 ?[A-Z]")
NAMES_SOURCE = re.compile(rf"{_FILE}|{_PAGE}|^\[{_MARK}\]|\({_YEAR}\)", re.IGNORECASE)
ONLY_ADDRESS = re.compile(rf"\W*(?:{_FILE})(?:,? {_PAGE}+)?\W*", re.IGNORECASE)
# The header of a table's column, or a key in JSON, under which nothing is asserted.
SOURCES_FIELD = re.compile(rf"#|{_SOURCE}(?:[ _]\w+)?|links?|urls?", re.IGNORECASE)


def without_citations(text: str) -> str:
    text = TRAILING_LINK.sub("", CITATION.sub("", text))
    return EMPTY_BRACKETS.sub("", without_link_ends(text)).strip()


def without_link_ends(text: str) -> str:
    return text.replace(LINK_START, "").replace(LINK_END, "")
