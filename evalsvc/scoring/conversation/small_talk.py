"""Knows greetings, thanks and farewells by their words alone, so that they count as such whatever the judge."""

import re

from evalsvc.scoring.conversation import ASSISTANT, History

MAX_CHARS = 160
MAX_REPLY_CHARS = 400


def _any_of(*phrases: str) -> str:
    """The longest first, since the first that matches is taken."""
    return "|".join(sorted((each for line in phrases for each in line.split(", ")), key=len, reverse=True))


GREETINGS = _any_of(
    "hi, hiya, hello, hey, howdy, greetings, good (?:morning|afternoon|evening|day), morning, nice to meet you",
    "how are you(?: doing)?, how's it going, what's up",
    "hallo, guten (?:tag|morgen|abend), moin, bonjour, bonsoir, salut, hola, buen[oa]s (?:días|tardes|noches), ciao",
    "buongiorno, olá, oi, bom dia, привет, здравствуйте, 你好, 您好, こんにちは, 안녕하세요, مرحبا, merhaba",
)
CLOSINGS = _any_of(
    "thanks?(?: you| u)?, thankyou, many thanks, thx, ty, cheers, (?:much )?appreciated, (?:i )?appreciate",
    "bye, goodbye, good bye, good night, see (?:you|ya), take care, have a (?:nice|good|great|lovely) \\w+, you too",
    "no thanks?(?: you)?, never ?mind, nothing else, no more questions, that(?:'s| is| was| will be|'ll be) (?:all|it)",
    "(?:that|this) (?:really )?(?:helps|helped|worked|answers my question), all i needed",
    "danke(?:schön)?, vielen dank, tschüss, auf wiedersehen, merci, au revoir, gracias, adiós, hasta luego, grazie",
    "arrivederci, obrigad[oa], tchau, bedankt, dank je, спасибо, пока, до свидания, 谢谢你?, 再见, 감사합니다, شكرا",
    "ありがとう(?:ございま(?:す|した))?, teşekkürler",
)
# After an offer or a question, these say yes.
NODS = _any_of(
    "ok, okay, k, alright, all right, great, good, cool, nice, perfect, awesome, excellent, fine, wonderful, super",
    "brilliant, amazing, sounds good, yes, yeah, yep, sure, vale, d'accord, alles klar, 好的",
)
REMARKS = _any_of("got it, i see, understood, noted, makes sense, good to know, interesting, helpful, useful, wow, lol")
# These add nothing to the others, and are no small talk alone.
FILLERS = _any_of(
    "there, again, all, everyone, so, very, much, a lot, a bunch, really, oh, ah, well, and, then, now, today, later",
    "for, your, the, this, that, it, that's, is, was, you've been, you are, you're, no, nope, i'm, friend, bot",
    "help, helping(?: me)?, info, information, answers?, answering, time, assistance, explanation, explaining",
    "everything, clarification, clarifying, quick, reply, response",
    "(?:can|could) you (?:please )?(?:help|assist)(?: me)?(?: here)?, i have a question",
    "(?:can|may) i (?:please )?ask (?:you )?(?:a question|some questions|something)(?: here)?",
    "schön, sehr, beaucoup, muchas, mille, muito, большое",
)
PHRASE = re.compile(
    rf"(?:(?P<greeting>{GREETINGS})|(?P<closing>{CLOSINGS})|(?P<remark>{REMARKS})|(?P<nod>{NODS})|{FILLERS})(?: |$)"
)
NOT_A_WORD = re.compile(r"[^\w']+")
PLAIN_YES = re.compile(r"\b(?:yes|yeah|yep|sure)\b")
QUESTION_MARK = re.compile(r"[?\uff1f\u061f]")
OFFER = re.compile(r"[?\uff1f\u061f]|\bif you(?:'d| would)? (?:like|want|wish)\b|\bI can (?:also )?\w+", re.IGNORECASE)
ANYTHING_ELSE = re.compile(r"\b(?:anything else|(?:other|more|further) questions|(?:that|this) help)\b", re.IGNORECASE)

COURTESIES = _any_of(
    "welcome, pleasure, glad, happy, any ?time, no (?:problem|worries), not at all, of course, sure thing, you bet",
    "(?:can|may|to) (?:i )?(?:help|assist), let me know, feel free, ask (?:me|away), i'm here, good luck, enjoy",
    "anything else, (?:other|more|further) questions?",
    "gerne?, bitte, de rien, avec plaisir, je vous en prie, de nada, con gusto, prego, graag gedaan, пожалуйста",
    "不客气\\w*, どういたしまして, 천만에요, عفوا, rica ederim",
)
COURTESY = re.compile(rf"\b(?:{COURTESIES}|{GREETINGS}|{CLOSINGS})\b")
# A figure is a claim, which nobody has checked. The rest is how an app declines or breaks.
NO_COURTESY = re.compile(
    r"\d|\b(?:error|exception|went wrong|try again|unable|cannot|can't|couldn't|could not"
    r"|(?:do not|don't) (?:know|have (?:\w+ ){0,2}(?:information|answer)))\b"
)


def is_pleasantry(message: str, history: History = ()) -> bool:
    """Whether the user only greets, thanks, nods or takes leave. A nod that accepts an offer asks for something."""
    kinds = _kinds_of_phrase(message)
    if not kinds or (QUESTION_MARK.search(message) and "greeting" not in kinds):
        return False
    says_yes = bool(PLAIN_YES.search(message.lower()))
    if not history:
        # The offer that it accepts may just not have been recorded.
        return not says_yes
    only_nods = "nod" in kinds and kinds <= {"nod", "greeting"}
    return not (_ends_in_offer(history) and (says_yes or only_nods))


def is_courteous(reply: str) -> bool:
    """Whether the app only returns a pleasantry."""
    if len(reply) > MAX_REPLY_CHARS:
        return False
    words = _words(reply.replace("24/7", ""))
    return not NO_COURTESY.search(words) and bool(COURTESY.search(words) or _kinds_of_phrase(reply))


def _kinds_of_phrase(message: str) -> set[str]:
    """Empty if the message holds anything but the phrases above."""
    if len(message) > MAX_CHARS:
        return set()
    words = _words(message)
    if not words:
        return {"nod"} if any(sign in message for sign in "👍🙏👋🙂😊👌") else set()
    kinds, at = set(), 0
    while found := PHRASE.match(words, at):
        kinds.add(found.lastgroup)
        at = found.end()
    return set(filter(None, kinds)) if at == len(words) else set()


def _words(text: str) -> str:
    return NOT_A_WORD.sub(" ", text.lower().replace("\u2019", "'")).strip()


def _ends_in_offer(history: History) -> bool:
    role, content = history[-1]
    ending = content[-MAX_CHARS:]
    return role == ASSISTANT and bool(OFFER.search(ending)) and not ANYTHING_ELSE.search(ending)
