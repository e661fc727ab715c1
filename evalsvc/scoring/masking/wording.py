"""Tells from the words before a number what kind of number it is. They may be English, German or French."""

import re

# A placeholder is one word, so that `phone_…` does not make a phone number of the next figure.
WORD = re.compile(r"[^\W\d_]+(?:_\d{12})?")
PHONE = re.compile(
    r"\w*?(?:(?<!\bi)phone|mobile?|fax|whatsapp|tel[eé]fono?|handy|msisdn|hotline)s?(?:number|nummer|no|nr)?"
    r"|t[eé]l|mob|ph|cell|call|callback|dial|contact|rufnummer|portable|\w*?(?:电话|電話|手机)\w?"
)
# These speak of a phone only with one of the next after them, as in "my number" and "text me".
ALMOST_PHONE = {"my", "our", "new", "meine", "unsere", "mon", "notre", "ring", "text", "reach"}
COMPLETING = {"number", "numbers", "nummer", "numéro", "me", "us"}
LINKING = {*COMPLETING, *"no nr n is are on at to from or and back ist lautet oder est le au ou".split()}
PHONE_NUMBER_OF = re.compile(r"(?:phone|mobile|contact) number[a-z ]{0,24} is\W{0,12}\Z")

NUMBER = r"[ ._-]?(?:number|num|no\.?|nr\.?|n°|id|code)"
REFERENCE = re.compile(
    r"(?<![a-z])(?:"
    r"(?:order|invoice|ticket|tracking|parcel|ref|reference|serial|sku|isbn(?:-10)?|awb|pnr|utr|rma"
    rf"|bestellung|rechnung|auftrag|sendung|commande|facture|colis|dossier|référence)s?(?:{NUMBER})?"
    r"|(?:booking|account|case|part|item|policy|doc|document|customer|member|transaction|confirmation|routing"
    rf"|bestell|rechnung|kunden|vertrag|konto|artikel){NUMBER}"
    r"|(?:bestell|(?:rechnung|auftrag|sendung|vertrag|vorgang)s|kunden|konto|artikel|serien)(?:nummer|-?nr\.?)"
    r"|(?:numéro|n°) (?:de )?(?:client|suivi|compte|contrat)"
    r")(?: is| was| ist| lautet| est)?[ :#=\"'\\(*]{1,8}\Z",
    re.IGNORECASE,
)

VERSION_OR_SECTION = re.compile(
    r"(?:(?i:versions?|\bver|\bv|release|build|firmware|chrome|section|clause|chapter)(?: is| to)?\W{1,8}"
    r"|[=~<>]=|§ ?|\b[A-Z][a-z]+/)\Z"
)
NETWORK = re.compile(
    r"(?i:(?<![a-z])(?:ip(?:s|v4)?(?![a-z]|_\d)|ping)|ad?dr|host|server|peer|dns|connect|log ?in|forwarded)"
    r"|[a-z]I[Pp]|(?://|@)\Z"
)


def names_a_phone(before: str) -> bool:
    before = before.lower()
    words, is_completed = WORD.findall(before), False
    while words and words[-1] in LINKING:
        is_completed |= words.pop() in COMPLETING
    if words and (PHONE.fullmatch(words[-1]) or (is_completed and words[-1] in ALMOST_PHONE)):
        return True
    return " number " in before and PHONE_NUMBER_OF.search(before) is not None
