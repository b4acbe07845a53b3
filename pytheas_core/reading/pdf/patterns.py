"""Recognise what a piece of text is: a value, a caption, a note or a list marker."""

import re

UNKNOWN = "\ufffd"
# Dots that lead the eye along a row. Fewer than four may stand for a missing value.
LEADERS = re.compile(r"(?:[.·] ?){3,}[.·]|…[….]+")
_NUMBER = re.compile(r"[^\w]{0,4}[⁰¹²³⁴-⁹]*\d[\d\W⁰¹²³⁴-⁹]*(?:[a-zA-Z]{1,2}\W{0,2})?")
_NO_VALUE = re.compile(r"(?i)[-–—−.…*†‡#:x]{1,3}|\(?n[./]?[ad]\.?\)?|\([a-z†*]\)")
_TWO_NUMBERS = re.compile(r"[\d%)] -?\d|[%)][\d(]\d")
_FIGURES = re.compile(r"\W?\d+[.,]\d[\d.,]*\W?")
_SPACED_THOUSANDS = re.compile(r"\D*\d{1,3}(?: \d{3})+(?:[.,]\d+)?\D*")
_YEARS = re.compile(r"(?:19|20)\d\d(?: ?[-–/] ?\d{2,4})?\D{0,3}")
_NUMBERED = r"\s*(?:[A-Z]{1,3}[-–.]?)?(?:\d|[IVX]+\b|[A-Z]\b)"
_TABLE = re.compile(rf"(?i:table(?:au)?|tab\.|tabel(?:le|la|a)?|tabla|cuadro|quadro|exhibit|schedule){_NUMBERED}")
_TABLE_CAPTION = re.compile(r"(?i:table(?:au)?|tabel(?:le|la|a)?|tabla|cuadro) [A-Z]?[-.\d]*\d(?:[.:]| [-–—])? [A-Z]")
_FIGURE = re.compile(rf"(?i:figur[ea]|fig\.|chart|graph(?:ique)?|gr[aá]fico|diagram|abbildung|abb\.){_NUMBERED}")
_NOTE = re.compile(r"(?i)(?:notes?|sources?|quellen?|anmerkung(?:en)?|fuentes?|fonte|notas?|abbreviations?) ?[:.]")
_NOTE_MARK = re.compile(r"[*†‡§¶#⁰¹²³⁴-⁹]|[—–] ?[A-Z]|\(\w\) |\d ?[A-Z][a-z]")
_PAGE_NUMBER = re.compile(r"(?i)\b(?:page|seite|p[aá]gina) \d+\b")
_CONTINUED = re.compile(r"(?i)\b(?:continued|cont['’]?d|cont\.|concluded|fortsetzung|suite|continuaci[oó]n)")
_BULLET = re.compile(r"[•·▪■□◦○●►➢✓*†‡o§\ue000-\uf8ff\ufffd–—-]{1,3}")
_ITEM = re.compile(r"\(?(?:\d{1,3}(?:\.\d{1,2})*|[a-zA-Z]|[ivx]{1,4}|[⁰¹²³⁴-⁹]+)[.)]?")
_UNFINISHED = re.compile(r"(?:[-,/&–]|\b(?:and|or|of|the|for|in|to|by|with|from|on|und|et|de|des|y))$")


def is_number(text: str) -> bool:
    """Return whether the text is a number. Dates, ranges and amounts with a sign or a short unit count too."""
    return bool(_NUMBER.fullmatch(text))


def has_separator(text: str) -> bool:
    """Return whether the text is a number with a point or a comma in it, which a label seldom is."""
    return bool(_FIGURES.fullmatch(text))


def is_value(text: str) -> bool:
    """Return whether the text is a number, or a mark for a missing one such as "-" or "n/a"."""
    return is_number(text) or bool(_NO_VALUE.fullmatch(text))


def is_two_numbers(text: str) -> bool:
    """Return whether the text looks like two numbers. A date with its time and "1 000" each count as one."""
    return is_number(text) and ":" not in text and bool(_TWO_NUMBERS.search(text)) and not is_spaced_number(text)


def is_spaced_number(text: str) -> bool:
    """Return whether the text is a number with spaces between its thousands."""
    return bool(_SPACED_THOUSANDS.fullmatch(text))


def is_year(text: str) -> bool:
    """Return whether the text is a year or a range of years."""
    return bool(_YEARS.fullmatch(text))


def names_table(text: str) -> bool:
    """Return whether the text starts with the name of a table, such as "Table 3"."""
    return bool(_TABLE.match(text))


def is_table_caption(text: str) -> bool:
    """Return whether the text is clearly a table's caption.

    "Table 3 shows" and "Schedule 2" are not, and nor is a line of a list of tables, which ends in a page number.
    """
    return bool(_TABLE_CAPTION.match(text)) and not re.search(r" \d{1,3}$", text)


def names_figure(text: str) -> bool:
    """Return whether the text starts with the name of a figure, such as "Chart 2"."""
    return bool(_FIGURE.match(text))


def starts_note(text: str) -> bool:
    """Return whether the text starts as a note does, with a word such as "Source:" or a footnote mark."""
    return bool(_NOTE.match(text) or _NOTE_MARK.match(text))


def is_caption_or_note(text: str) -> bool:
    """Return whether a line that starts with this text is a caption or a note, and so is not a row of a table."""
    return names_table(text) or names_figure(text) or bool(_NOTE.match(text))


def has_page_number(text: str) -> bool:
    """Return whether the text holds a page number, such as "Page 4"."""
    return bool(_PAGE_NUMBER.search(text))


def says_continued(text: str) -> bool:
    """Return whether the text has a word for "continued"."""
    return bool(_CONTINUED.search(text))


def is_bullet(text: str) -> bool:
    """Return whether the text is the bullet of a list item."""
    return bool(_BULLET.fullmatch(text))


def is_item_number(text: str) -> bool:
    """Return whether the text numbers a list item, as "2." and "(b)" do."""
    return bool(_ITEM.fullmatch(text))


def continues_text(before: str, after: str) -> bool:
    """Return whether the wording shows that `after` is the rest of `before`."""
    unclosed = before.count("(") > before.count(")")
    resumes = after.lstrip("(")[:1].islower() and not before[:1].islower() and not before.endswith(":")
    return unclosed or resumes or bool(_UNFINISHED.search(before) and not is_value(before))
