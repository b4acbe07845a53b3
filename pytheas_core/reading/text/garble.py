"""Whether a word looks as if it was decoded wrongly. This tells a plausible rival encoding from a mere possible one."""

import re
import unicodedata
from functools import cache

# The accented letters that one word can have together, by language.
_ALPHABETS = [
    set(letters)
    for letters in (
        *("àâæçéèêëîïôœùûüÿ", "äöüßé", "áéíñóúüª", "áâãàçéêíóôõúº", "àèéìíòóùúïüç", "åäöéü", "æøåéó", "áðéíóúýþæö"),
        *("äöõüšž", "ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíĺľňóôŕšťúýž", "áéíóöőúüű", "čćđšž", "ăâîşţșț"),
        *("çğıi̇öşüâî", "ąčęėįšųūž", "āčēģīķļņšūž"),
    )
]
# A word is reduced to one sign for each character, which `_sign` explains, and is garbled if that matches.
_GARBLED = re.compile(
    r"""
      !                               # a character that no one types
    | [aAeE][xXc] | [xXc][aAeE]       # two scripts
    | [aAeExX][$*\x22]+[aAeExX]       # a symbol within a word
    | (?<!9)\*[aex] | \$[ae]{2} | [ae]\$[$*'] | [eE][$*]
    | [aex][EX] | eA | [AE]E[ae] | [AE]{2}e   # a capital out of place
    | [eE]{4} | ^[eE]{3}$             # no plain letter in sight
    | (?<![aAeExXc])[eExX]9 | 9[eEX]   # a letter where a currency or a space would be
    | (?<![aAeExXc'])[eExXc](?![aAeExXc'.9])   # a letter by itself
    | [$*]{2}
    """,
    re.VERBOSE,
)


def is_garbled(word: str) -> bool:
    signs = "".join(map(_sign, word))
    # These are words by themselves, as is any ideograph.
    if signs == "c" or word.lower() in ("à", "é", "è", "å", "á", "í", "ó"):
        return False
    if _GARBLED.search(signs):
        return True
    runs = (word[match.start() : match.end()].lower() for match in re.finditer("[aAeE]+", signs))
    accents = ({letter for letter in run if not letter.isascii()} for run in runs)
    return not all(any(used <= alphabet for alphabet in _ALPHABETS) for used in accents)


@cache
def _sign(character: str) -> str:
    """a: a plain letter, e: an accented one, x: one of another script, in capitals where it is. c: CJK. 9: a digit.

    $: a common symbol, *: an odd one, ': punctuation that words may hold, ": a quotation mark, !: never typed.
    """
    if character.isascii():
        return "9" if character.isdigit() else "A" if character.isupper() else "a" if character.islower() else "."
    if character in "’´–—…·•\xa0\xad¿¡ºªµ\u3000":
        return "'"
    if character in "‘“”„«»":
        return '"'
    if character in "£€¥¢°©®™§±×÷²½¼¾№":
        return "$"
    name = unicodedata.name(character, "")
    category = unicodedata.category(character)
    if category[0] == "C" or category == "Sk" or "─" <= character <= "▟" or character in "\ufffd¤¦ˇˆƒ‚":
        return "!"
    if unicodedata.east_asian_width(character) in "WFH":
        return "c" if category[0] == "L" else "'"
    if category[0] not in "LM":
        return "*"
    sign = "e" if name.startswith("LATIN") else "x"
    return sign.upper() if character.isupper() else sign
