"""Makes a follow-up stand alone. No model here writes text, so it names the subject that the message leaves out.

It adds a few words and never a whole earlier question, to which the previous answer would be a fine reply.
"""

import re
from collections.abc import Iterator

import regex

from evalsvc.scoring.conversation import ASSISTANT, USER, History
from evalsvc.scoring.conversation.small_talk import is_pleasantry
from evalsvc.scoring.judges.embedded.language import ENGLISH, language_of
from evalsvc.scoring.judges.embedded.markdown import read_lines
from evalsvc.scoring.judges.embedded.sentences import split_sentences
from evalsvc.scoring.judges.embedded.words import FUNCTION_WORDS, all_words, key_words

MAX_SUBJECT_WORDS = 6
MAX_SUBJECT_CHARS = 120
# With this many words of its own, a message's pronouns mostly point into the message itself.
MANY_WORDS = 7
QUESTIONS_RECALLED = 3
QUESTIONS_READ_ALONE = 2

# These run a conversation, and name nothing.
CHAT_WORDS = FUNCTION_WORDS | frozenset(
    "ahead all am another anything ask asking continue d details don elaborate else example explain get give go good "
    "great hear heard hello hi know let like ll m many me mean means meant more much my need no not now oh ok okay one "
    "ones other please re really sorry sounds sure t tell thank thanks think us ve want well why yeah yep yes "
    "ja bitte gerne oui sí si sim claro por favor да".split()
)
POINTS_BACK = re.compile(
    r"\b(?:it|its|they|them|their|he|him|his|she|her|this|these|those|ones?|same|else|other|another|instead|former"
    r"|latter|(?:what|how) about|i meant?|you (?:mean|said|mention\w*))\b|^\W*(?:and|or|but|so|then|also|that)\b"
    r"|\b(?:is|was|does|do|about|of|for|with) that\b|\b(?:there|that|too)\W*$",
    re.IGNORECASE,
)
ASKS_MEANING = re.compile(r"\b(?:what(?: is|'s| are)|who (?:is|was)) (?!the\b)|\bmean by\b", re.IGNORECASE)
OFFER = re.compile(
    r"\b(?:(?:shall|should|can|may) I|(?:would you like|do you want|want)(?: me)?(?: to)?|I can(?: also)?)"
    r"(?: (?:know|hear|learn|tell you|explain)(?: more)?(?: about)?)? (?P<what>[^?]+?)(?:,? if you\b.*)?\W*$",
    re.IGNORECASE,
)
TELL_ME = "Tell me about: "
ORDINALS = {"first": 0, "former": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "last": -1, "latter": -1}
CHOICE = re.compile(rf"\bthe ({'|'.join(ORDINALS)})(?: (?:one|option)\b|(?=\W*$))", re.IGNORECASE | re.ASCII)
QUESTION_WORD = re.compile(r"\b(?:how(?! about)|why|when|where|who)\b", re.IGNORECASE)
NO_ACCEPTANCE = re.compile(r"\b(?:no|nope|not|don't|why)\b", re.IGNORECASE)
BARE_NO = re.compile(r"\W*(?:no|nope|nah|not (?:now|really))\W*", re.IGNORECASE)
REMARK = re.compile(
    r"(?:I(?: will|'ll)|(?:it|that|this)(?: is|'s| was| sounds)|you(?:'ve| have| were))\b", re.IGNORECASE
)
WANTS_MORE = re.compile(r"\?|n't\b|\b(?:but|not|need|want|still|wrong|please|how|what|why|when|where)\b", re.IGNORECASE)
QUESTION_MARKS = ("?", "\uff1f", "\u061f")
WORD = regex.compile(r"\w+(?:[-./]\w+)*")
NAME = regex.compile(r"\p{Lu}[\w-]+(?: \p{Lu}[\w-]+)+|(?<=\w )\p{Lu}[\w-]+")


def standalone_question(message: str, history: History) -> str:
    questions = [text for role, text in history if role == USER and not is_pleasantry(text)]
    answer = _sentences(history[-1].content) if history[-1].role == ASSISTANT else []
    if not (_own_words(message) or NO_ACCEPTANCE.search(message)) and answer and (offered := _offered(answer[-1])):
        return _with_subject(offered, questions, answer)
    if answer and (chosen := _chosen(message, history[-1].content)):
        asks_more = _own_words(CHOICE.sub("", message)) or QUESTION_WORD.search(message)
        return f"{message.strip()} ({chosen})" if asks_more else TELL_ME + chosen
    return _with_subject(message, questions, answer) if _leans_back(message, answer) else message


def may_be_small_talk(message: str) -> bool:
    """A bare "No", or thanks with a parting remark. The app's reply will show whether that was all."""
    if BARE_NO.fullmatch(message):
        return True
    sentences = list(split_sentences(message))
    remarks = [each for each in sentences if not is_pleasantry(each)]
    has_both = 0 < len(remarks) < len(sentences)
    return has_both and all(REMARK.match(each) and not WANTS_MORE.search(each) for each in remarks)


def readings(question: str, message: str) -> list[str]:
    """What to rate a passage against. A subject that was wrongly added must not cost the right passage its rating.

    Nor must the chatter around a question, so the questions in a longer message, and what was offered or
    chosen, are read alone too.
    """
    asked = [each for each in split_sentences(message) if each.endswith(QUESTION_MARKS) and len(_own_words(each)) > 1]
    named = [question.removeprefix(TELL_ME).partition(" (")[0]] if question.startswith(TELL_ME) else []
    return list(dict.fromkeys([question, *named, *filter(_own_words, [message]), *asked[-QUESTIONS_READ_ALONE:]]))


def _offered(sentence: str) -> str | None:
    if offer := OFFER.search(sentence):
        return TELL_ME + offer["what"] if _own_words(offer["what"]) else None
    return sentence if sentence.endswith(QUESTION_MARKS) else None


def _chosen(message: str, answer: str) -> str:
    """What "the second one" stands for: an item of the answer's list, or of the names in one of its sentences."""
    if not (choice := CHOICE.search(message)):
        return ""
    listed = [line.text for line in read_lines(answer) if line.depth == 1]
    items = next((each for each in (listed, *map(NAME.findall, _sentences(answer))) if len(each) > 1), [])
    place = ORDINALS[choice[1].lower()]
    return " ".join(_own_words(items[place])[:MAX_SUBJECT_WORDS]) if items and place < len(items) else ""


def _leans_back(message: str, answer: list[str]) -> bool:
    own_words = len(_own_words(message))
    if own_words >= MANY_WORDS:
        return False
    # In other languages, that it is short is all that there is to go by.
    if POINTS_BACK.search(message) or _replies(message, answer) or language_of(" ".join(answer)) not in (ENGLISH, None):
        return True
    return own_words == 0 or (own_words == 1 and not ASKS_MEANING.search(message))


def _replies(message: str, answer: list[str]) -> bool:
    """Whether it answers a question of the app's, such as "Which plan are you on?"."""
    return bool(answer) and answer[-1].endswith(QUESTION_MARKS) and not message.rstrip().endswith(QUESTION_MARKS)


def _with_subject(text: str, questions: list[str], answer: list[str]) -> str:
    known, subject = set(key_words(text)), []
    for word in _subject_words(questions, answer):
        if not key_words(word) <= known:
            known |= key_words(word)
            subject.append(word)
    about = " ".join(subject[:MAX_SUBJECT_WORDS])[:MAX_SUBJECT_CHARS]
    return f"{text.strip()} ({about})" if about else text


def _subject_words(questions: list[str], answer: list[str]) -> Iterator[str]:
    """What the user asked about and the app took up, back to the question that set the subject."""
    taken_up = key_words(" ".join(answer))
    for question in reversed(questions[-QUESTIONS_RECALLED:]):
        words = _own_words(question)
        yield from [word for word in words if key_words(word) <= taken_up] or words
        yield from _names(answer)
        if words and not POINTS_BACK.search(question):
            return
    yield from _names(answer)


def _names(answer: list[str]) -> list[str]:
    """An answer often opens by naming what its question only pointed at."""
    return _own_words(" ".join(NAME.findall(answer[0]))) if answer else []


def _own_words(text: str) -> list[str]:
    return [word for word in WORD.findall(text) if not CHAT_WORDS.issuperset(all_words(word))]


def _sentences(text: str) -> list[str]:
    return [sentence for line in read_lines(text) for sentence in split_sentences(line.text) if sentence]
