"""The words for numbers and months."""

import re
import unicodedata
from collections.abc import Sequence


def _numbered(*lists: str, first: int = 1, step: int = 1) -> dict[str, int]:
    return {word: first + step * place for words in lists for place, word in enumerate(words.split())}


ORDINALS = _numbered("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth")
ENGLISH = {
    **_numbered("zero one two three four five six seven eight nine ten eleven twelve", first=0),
    **_numbered("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", first=13),
    **ORDINALS,
    **_numbered("twenty thirty forty fifty sixty seventy eighty ninety", first=20, step=10),
    **{"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12},
}
# A passage may spell out what a claim has in digits. These count only there, since some are English words too.
OTHER_LANGUAGES = _numbered(
    "eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
    "uno dos tres cuatro cinco seis siete ocho nueve diez once doce",
    "une deux trois quatre cinq six sept huit neuf dix onze douze",
    "uno due tre quattro cinque sei sette otto nove dieci undici dodici",
    "uma dois três quatro cinco seis sete oito nove dez onze doze",
    "een twee drie vier vijf zes zeven acht negen tien elf twaalf",
    "один два три четыре пять шесть семь восемь девять десять",
    "एक दो तीन चार पांच छह सात आठ नौ दस",
)
SCALES = {
    "hundred": 100,
    **dict.fromkeys("thousand tausend mil mille тысяч हज़ार हजार".split(), 10**3),
    **dict.fromkeys("lakh lakhs लाख".split(), 10**5),
    **dict.fromkeys("million millions mn millionen mio millón millones milioni milhões miljoen млн".split(), 10**6),
    **dict.fromkeys("crore crores".split(), 10**7),
    **dict.fromkeys("billion bn milliarde milliarden mrd milliard milliards miliardi miljard млрд".split(), 10**9),
    **dict.fromkeys(("mil millones", "mil milhões"), 10**9),
    **dict.fromkeys("trillion tn".split(), 10**12),
}
# These follow digits with no space.
MYRIADS = {"千": 10**3, "천": 10**3, **dict.fromkeys("万萬만", 10**4), **dict.fromkeys("亿億억", 10**8)}
HAN = {
    **_numbered("零 一 二 三 四 五 六 七 八 九 十", first=0),
    **{"\u3007": 0, "两": 2, "兩": 2, "百": 100, "千": 10**3},
    **dict.fromkeys("万萬", 10**4),
    **dict.fromkeys("亿億", 10**8),
}
MONTHS = _numbered(
    "january february march april may june july august september october november december",
    "jan feb mar apr may jun jul aug sep oct nov dec",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
    "stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada grudnia",
    "ocak şubat mart nisan may\u0131s haziran temmuz ağustos eylül ekim kas\u0131m aral\u0131k",
    "जनवरी फरवरी मार्च अप्रैल मई जून जुलाई अगस्त सितंबर अक्टूबर नवंबर दिसंबर",
    "يناير فبراير مارس أبريل مايو يونيو يوليو أغسطس سبتمبر أكتوبر نوفمبر ديسمبر",
) | {"sept": 9, "okt": 10, "dez": 12}
MORNING = "午前 朝 上午 早上 凌晨 오전 아침".split()
AFTER_NOON = "午後 夜 下午 晚上 오후 저녁".split()

# Digits of other scripts, and the marks between them. In Chinese a wide comma between narrow digits ends a clause.
FOREIGN_DIGIT = re.compile(r"(?![0-9])\d|[\u066b\u066c]|(?<=[\uff10-\uff19])[\uff0c\uff0e\uff1a](?=\d)")
MARKS = {"\u066b": ".", "\u066c": ",", "\uff0c": ",", "\uff0e": ".", "\uff1a": ":"}


def with_ascii_digits(text: str) -> str:
    """It is as long as the text, so a place in one is the same place in the other."""
    return FOREIGN_DIGIT.sub(lambda found: MARKS.get(found[0]) or str(unicodedata.decimal(found[0])), text)


def first_number(words: Sequence[str]) -> Sequence[str]:
    """The words at the start that make one number. "Twenty five" is one, and "two five" is two."""
    last = None
    for place, word in enumerate(words):
        value = ENGLISH.get(word, 100)
        if last is not None and value < 100 and last < 100 and not (last >= 20 and value < 10):
            return words[:place]
        last = value
    return words


def add_up(parts: Sequence[int], smallest_scale: int = 100, smallest_group: int = 1000) -> int:
    """The number that these make in a row, as 2, 100, 50 and 1000 make 250,000."""
    total = group = last = 0
    for part in parts:
        if part >= smallest_group:
            total, group, last = total + (group + last or 1) * part, 0, 0
        elif part >= smallest_scale:
            group, last = group + (last or 1) * part, 0
        else:
            last += part
    return total + group + last


def read_han(text: str) -> int:
    """Chinese and Japanese write a number in digits or in these characters."""
    if text.isdecimal():
        return int(text)
    parts = [HAN[character] for character in text]
    # Years are written digit by digit.
    return int("".join(map(str, parts))) if max(parts) < 10 else add_up(parts, 10, 10**4)
