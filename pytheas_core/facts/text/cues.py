"""Find what one label or line of prose says about numbers: scale statements, amounts, units and keywords."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from pytheas_core.facts.text.lexicon import MAX_TEXT_LENGTH, LexiconToken, tokens_of

# A longer text is prose, in which a bare "million" or "dollars" does not declare a unit.
_MAX_LABEL_TOKENS = 14
# How far a scale statement looks for what it applies to: "dollars and shares in millions", "millions of dollars".
_SUBJECT_TOKENS_BEFORE, _SUBJECT_TOKENS_AFTER = 8, 4
# In "10 000", the zeros are a group of digits, because the number before them is this short.
_DIGITS_IN_GROUP = 3

_SCALE_BY_ZEROS = {"000": "thousand", "000,000": "million", "000000": "million"}
_SCALE_BY_NUMBER = dict.fromkeys(("1,000", "1.000", "1000", "1000.0"), "thousand") | {"1,000,000": "million"}
_SCALE_BY_LETTER = {"m": "million", "k": "thousand"}
# These are also ordinary words or names, as in "Mill Lane", so they need a neighbour that suggests a scale.
_AMBIGUOUS_ABBREVIATIONS = ("mill", "mil", "thou", "mn", "ths")
_NUMBER_WORD = re.compile(r"a|one|two|three|four|five|six|seven|eight|nine|ten|half|several|few|many|tens|hundreds")
_RANGE_WORDS = {"to", "or", "and", "+", "–", "bis", "à"}
_UNIT_INTRODUCERS = {"in", "en", "x", "×", "(", "["}
# These may stand between a scale and its subject, as in "millions of constant dollars" and "000s of euros".
_CONNECTING_WORDS = {"of", "de", "d", "(", "current", "constant", "chained", "s"}
_NO_TOKEN = LexiconToken("", 0, 0)


class ScaleStatement(NamedTuple):
    """Words that state a scale, such as "dollars in millions"."""

    scale: str
    # The kinds of number that it names, such as "money". With none, it applies to every kind.
    kinds: frozenset[str]
    quote: str


class QuotedAmount(NamedTuple):
    """A number in prose, such as "$13.9 billion"."""

    value: float
    decimals: int
    scale: str
    kind: str
    quote: str


@dataclass(frozen=True, eq=False)
class TextCues:
    """Everything that one text says about numbers. Each dict gives the words as printed, in order of appearance."""

    text: str
    statements: list[ScaleStatement] = field(default_factory=list)
    amounts: list[QuotedAmount] = field(default_factory=list)
    # Keyed by keyword: an entry of the lexicon's `[word]` table, or "currency" or "physical" for any such unit.
    words: dict[str, str] = field(default_factory=dict)
    # The keywords that follow "except". The key "any" holds that word itself.
    excepted: dict[str, str] = field(default_factory=dict)
    # The keywords that are written the way a unit is: in brackets, after "in" or a comma, or alone.
    declared: set[str] = field(default_factory=set)
    # The declared currencies by their code, and the declared physical units by pint's name.
    currencies: dict[str, str] = field(default_factory=dict)
    physical: dict[str, str] = field(default_factory=dict)


@lru_cache(maxsize=1 << 12)
def cues_of(text: str) -> TextCues:
    """Return the cues in a label or a line of prose. The result is cached, so do not change it."""
    cues, tokens = TextCues(text), tokens_of(text[:MAX_TEXT_LENGTH])
    is_label = len(tokens) <= _MAX_LABEL_TOKENS
    bracket_depth, after_except, clause_start, next_unread = 0, False, 0, 0
    for index, token in enumerate(tokens):
        quote = text[token.start : token.end]
        if token.text in "([":
            bracket_depth += 1
            if not after_except:
                clause_start = index
        elif token.text in ")];.":
            if token.text in ")]":
                bracket_depth = max(bracket_depth - 1, 0)
            after_except, clause_start = False, index + 1
        elif index < next_unread or not token.group:
            continue
        elif scale := _scale_at(tokens, index, is_label or bracket_depth > 0):
            clause_start = _add_statement(cues, scale, tokens, index, clause_start)
        elif token.group == "number":
            next_unread = _add_amount(cues, tokens, index)
        elif token.entry == "except":
            after_except = True
            cues.excepted["any"] = quote
        elif token.group == "currency" and _is_figure(tokens, index + 1):
            # The sign belongs to the amount that follows.
            continue
        elif token.group == "physical" and quote == text and quote.isupper():
            # "KG" and "CM" alone are as likely to be country codes.
            continue
        elif token.group != "scale" and token.entry != "neutral":
            keyword = token.entry if token.group == "word" else token.group
            (cues.excepted if after_except else cues.words).setdefault(keyword, quote)
            if not after_except and (bracket_depth > 0 or _is_written_as_unit(tokens, index, is_label)):
                cues.declared.add(keyword)
                if token.group != "word":
                    (cues.currencies if token.group == "currency" else cues.physical).setdefault(token.entry, quote)
    return cues


def unit_cues(unit: str) -> TextCues:
    """Return the cues of a text that is known to be a unit, such as the "£m" in a cell, as if it stood in brackets."""
    return cues_of(f"({unit})")


def _at(tokens: list[LexiconToken], index: int) -> LexiconToken:
    return tokens[index] if 0 <= index < len(tokens) else _NO_TOKEN


def _is_written_as_unit(tokens: list[LexiconToken], index: int, is_label: bool) -> bool:
    """Return True if a token is next to a scale, follows "in", or stands alone or last in a label."""
    token, before, after = tokens[index], _at(tokens, index - 1), _at(tokens, index + 1)
    scaled = "scale" in (before.group, after.group) or (before.text == "of" and _at(tokens, index - 2).group == "scale")
    if scaled or before.text in _UNIT_INTRODUCERS or token.text == "in":
        return True
    alone = before.text in ("", ",", ":") and (
        token.group == "word" or not after.text.isalpha() or after.entry == "money"
    )
    last = token is tokens[-1] and (token.group != "word" or token.entry == "percent")
    return is_label and (alone or last or not token.text.isalpha())


def _is_figure(tokens: list[LexiconToken], index: int) -> bool:
    """Return True if a token is an ordinary number, and not a scale such as the "000" of "£000"."""
    return _at(tokens, index).group == "number" and not _scale_at(tokens, index, in_label=True)


def _scale_at(tokens: list[LexiconToken], index: int, in_label: bool) -> str | None:
    """Return the scale that a token states, if any. "$5 million", "per 1,000" and "1,000 or more" state none.

    `in_label` is True in a label or in brackets, where a scale needs no "in" or currency before it.
    """
    token, before, after = tokens[index], _at(tokens, index - 1), _at(tokens, index + 1)
    preceding = _at(tokens, index - 2) if before.group == "currency" else before
    introduced = preceding.text in _UNIT_INTRODUCERS
    if preceding.entry == "per" or _NUMBER_WORD.fullmatch(preceding.text):
        return None
    if token.text in _SCALE_BY_ZEROS:
        ends_number = before.group == "number" and len(before.text) <= _DIGITS_IN_GROUP and before.text != "1"
        return None if ends_number else _SCALE_BY_ZEROS[token.text]
    if token.text in _SCALE_BY_NUMBER:
        starts_unit = introduced or (not preceding.text and bool(after.group))
        return _SCALE_BY_NUMBER[token.text] if in_label and starts_unit and after.text not in _RANGE_WORDS else None
    if token.group != "scale":
        return None
    if token.text in _AMBIGUOUS_ABBREVIATIONS and not (introduced or before.group or after.group):
        return None
    return token.entry if in_label or introduced or before.group == "currency" else None


def _add_statement(cues: TextCues, scale: str, tokens: list[LexiconToken], index: int, clause_start: int) -> int:
    """Add the scale statement at `index`, with the kinds named around it. Return the index of the token after it."""
    end = index
    for ahead, token in enumerate(tokens[index + 1 : index + 1 + _SUBJECT_TOKENS_AFTER], index + 1):
        if _kind_named(token):
            end = ahead
        elif token.text not in _CONNECTING_WORDS:
            break
    # "Millions of dollars and shares" names both kinds, but "millions of dollars and shares in thousands" does not.
    has_second_subject = _at(tokens, end + 1).text == "and" and _kind_named(_at(tokens, end + 2))
    if end > index and has_second_subject and _at(tokens, end + 3).text != "in":
        end += 2
    before = tokens[max(clause_start, index - _SUBJECT_TOKENS_BEFORE) : index]
    subjects = [token for token in (*before, *tokens[index + 1 : end + 1]) if _kind_named(token)]
    first = tokens[index - 1] if _at(tokens, index - 1).text in ("in", "en") else tokens[index]
    quote = cues.text[min(token.start for token in (first, *subjects)) : tokens[end].end]
    cues.statements.append(ScaleStatement(scale, frozenset(map(_kind_named, subjects)), quote))
    return end + 1


def _kind_named(token: LexiconToken) -> str:
    """Return the kind of number that a token names, or "" if it names none."""
    if token.entry == "shares":
        return "shares"
    return {"currency": "money", "physical": "other"}.get(token.group, "")


def _add_amount(cues: TextCues, tokens: list[LexiconToken], index: int) -> int:
    """Add the number at `index` if a sign or word gives its kind. Return the index of the token after its words."""
    number, before, end = tokens[index], _at(tokens, index - 1), index + 1
    scale, kind = "none", "money" if before.group == "currency" else ""
    if (after := _at(tokens, end)).group == "scale" or (kind and after.text in _SCALE_BY_LETTER):
        scale, end = after.entry or _SCALE_BY_LETTER[after.text], end + 1
    after = _at(tokens, end)
    if after.entry == "percent":
        kind, end = "percent", end + 1
    elif after.entry in ("per_share", "shares"):
        kind = after.entry
    # "2024 dollars" gives a base year, and not an amount.
    elif after.group in ("currency", "physical") and not re.fullmatch(r"(19|20)\d\d", number.text):
        kind, end = _kind_named(after), end + 1
    if kind and (figure := re.fullmatch(r"[\d,]{1,20}(?:\.(\d{1,6}))?", number.text)):
        quote = cues.text[(before if before.group == "currency" else number).start : tokens[end - 1].end]
        value, decimals = float(number.text.replace(",", "")), len(figure[1] or "")
        cues.amounts.append(QuotedAmount(value, decimals, scale, kind, quote))
    return end
