"""What one label or line of prose says about numbers: its statements of scale, its units and its telling words."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from pytheas_core.facts.lexicon import Token, tokens_of

# Longer texts are prose, in which a bare "million" or "dollars" declares nothing.
LABEL_TOKENS = 14
_LONGEST_TEXT = 4000
_ZEROS = {"000": "thousand", "000,000": "million", "000000": "million"}
_POWERS = dict.fromkeys(("1,000", "1.000", "1000", "1000.0"), "thousand") | {"1,000,000": "million"}
_NUMBER_WORD = re.compile(r"a|one|two|three|four|five|six|seven|eight|nine|ten|half|several|few|many|tens|hundreds")
_RANGES = {"to", "or", "and", "+", "–", "bis", "à"}
_LEADS = {"in", "en", "x", "×", "(", "["}
_LINKS = {"of", "de", "d", "(", "current", "constant", "chained"}


class Statement(NamedTuple):
    """Words such as "dollars in millions". `kinds` are the kinds of number that it names, if any."""

    scale: str
    kinds: frozenset[str]
    quote: str


class Amount(NamedTuple):
    """A number in prose, such as "$13.9 billion"."""

    value: float
    decimals: int
    scale: str
    kind: str
    quote: str


@dataclass(frozen=True, eq=False)
class Cues:
    text: str
    statements: list[Statement] = field(default_factory=list)
    amounts: list[Amount] = field(default_factory=list)
    # Each gives the words as printed: by the lexicon's entry, in order of appearance.
    words: dict[str, str] = field(default_factory=dict)
    excepted: dict[str, str] = field(default_factory=dict)
    currencies: dict[str, str] = field(default_factory=dict)
    physical: dict[str, str] = field(default_factory=dict)
    # The words that are set off as a unit is: in brackets, after "in" or a comma, or alone.
    declared: set[str] = field(default_factory=set)


@lru_cache(maxsize=1 << 12)
def cues_of(text: str) -> Cues:
    cues, tokens = Cues(text), tokens_of(text[:_LONGEST_TEXT])
    is_label = len(tokens) <= LABEL_TOKENS
    depth, excepting, clause, taken = 0, False, 0, 0
    for index, token in enumerate(tokens):
        quote = text[token.start : token.end]
        if token.text in "([":
            depth, clause = depth + 1, clause if excepting else index
        elif token.text in ")];.":
            depth, excepting, clause = max(depth - (token.text in ")]"), 0), False, index + 1
        elif index < taken or not token.group:
            continue
        elif scale := _scale_at(tokens, index, is_label or depth > 0):
            taken = index + 1
            subject = tokens[max(clause, index - 8) : index]
            clause = _state(cues, scale, subject, tokens, index)
        elif token.group == "number":
            taken = _count(cues, tokens, index)
        elif token.entry == "except":
            excepting = True
            cues.excepted["any"] = quote
        elif token.group == "currency" and _is_figure(tokens, index + 1):
            continue
        elif token.group == "physical" and quote == text and quote.isupper():
            # "KG" and "CM" alone are as likely the codes of countries.
            continue
        elif token.group != "scale" and token.entry != "neutral":
            word = token.entry if token.group == "word" else token.group
            set_off = depth > 0 or _is_set_off(tokens, index, is_label)
            (cues.excepted if excepting else cues.words).setdefault(word, quote)
            if not excepting and set_off:
                cues.declared.add(word)
            if not excepting and token.group != "word" and set_off:
                (cues.currencies if token.group == "currency" else cues.physical).setdefault(token.entry, quote)
    return cues


def names_units(title: str) -> bool:
    """Whether a column with this title gives the unit of each row."""
    return cues_of(title).words.get("unit") == title


_NOTHING = Token("", 0, 0)


def _at(tokens: list[Token], index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else _NOTHING


def _is_set_off(tokens: list[Token], index: int, is_label: bool) -> bool:
    token, before, after = tokens[index], _at(tokens, index - 1), _at(tokens, index + 1)
    scaled = "scale" in (before.group, after.group) or (before.text == "of" and _at(tokens, index - 2).group == "scale")
    if scaled or before.text in _LEADS or token.text == "in":
        return True
    alone = before.text in ("", ",", ":") and (
        token.group == "word" or not after.text.isalpha() or after.entry == "money"
    )
    last = token is tokens[-1] and (token.group != "word" or token.entry == "percent")
    return is_label and (alone or last or not token.text.isalpha())


def _is_figure(tokens: list[Token], index: int) -> bool:
    return _at(tokens, index).group == "number" and not _scale_at(tokens, index, True)


def _scale_at(tokens: list[Token], index: int, set_off: bool) -> str | None:
    """The scale that a token states. "$5 million", "per 1,000" and "1,000 or more" state none."""
    token, before, after = tokens[index], _at(tokens, index - 1), _at(tokens, index + 1)
    lead = _at(tokens, index - 2) if before.group == "currency" else before
    if lead.entry == "per" or _NUMBER_WORD.fullmatch(lead.text):
        return None
    if token.text in _ZEROS:
        return None if before.group == "number" and len(before.text) < 4 and before.text != "1" else _ZEROS[token.text]
    if token.text in _POWERS:
        opens = lead.text in _LEADS or (not lead.text and bool(after.group))
        return _POWERS[token.text] if set_off and opens and after.text not in _RANGES else None
    if token.group != "scale":
        return None
    if token.text in ("mill", "mil", "thou", "mn", "ths") and not (lead.text in _LEADS or before.group or after.group):
        return None
    return token.entry if set_off or lead.text in _LEADS or before.group == "currency" else None


def _state(cues: Cues, scale: str, subject: list[Token], tokens: list[Token], index: int) -> int:
    """Note a statement, with the kinds named just before or after it. Returns where the next one's subject starts."""
    end = index
    for ahead, token in enumerate(tokens[index + 1 : index + 5], index + 1):
        if _kind_named(token):
            end = ahead
        elif token.text not in _LINKS and token.text != "s":
            break
    # "Millions of dollars and shares" names both, but "in millions and shares in thousands" does not.
    if end > index and _at(tokens, end + 1).text == "and" and _at(tokens, end + 3).text != "in":
        end += 2 * bool(_kind_named(_at(tokens, end + 2)))
    named = [token for token in (*subject, *tokens[index + 1 : end + 1]) if _kind_named(token)]
    first = tokens[index - 1] if _at(tokens, index - 1).text in ("in", "en") else tokens[index]
    quote = cues.text[min(token.start for token in (first, *named)) : tokens[end].end]
    cues.statements.append(Statement(scale, frozenset(map(_kind_named, named)), quote))
    return end + 1


def _kind_named(token: Token) -> str:
    return {"currency": "money", "physical": "other"}.get(token.group) or "shares" * (token.entry == "shares")


def _count(cues: Cues, tokens: list[Token], index: int) -> int:
    """Note a number with the sign and words that belong to it. Returns the index of the first token after them."""
    number, before, end = tokens[index], _at(tokens, index - 1), index + 1
    scale, kind = "none", "money" * (before.group == "currency")
    if (after := _at(tokens, end)).group == "scale" or (kind and after.text in ("m", "k")):
        scale, end = after.entry or {"m": "million", "k": "thousand"}[after.text], end + 1
    after = _at(tokens, end)
    if after.entry == "percent":
        kind, end = "percent", end + 1
    elif after.entry in ("per_share", "shares"):
        kind = after.entry
    elif after.group in ("currency", "physical") and not re.fullmatch(r"(19|20)\d\d", number.text):
        kind, end = _kind_named(after), end + 1
    if kind and (figure := re.fullmatch(r"[\d,]{1,20}(?:\.(\d{1,6}))?", number.text)):
        quote = cues.text[(before if before.group == "currency" else number).start : tokens[end - 1].end]
        cues.amounts.append(Amount(float(number.text.replace(",", "")), len(figure[1] or ""), scale, kind, quote))
    return end
