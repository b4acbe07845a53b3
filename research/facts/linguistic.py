"""Add spaCy's parts of speech, named entities and dependencies to the votes that quote the prose."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from pytheas_core.errors import PytheasError
from pytheas_core.facts.features import CellFeatures, PassageFeatures, Vote

# The name of each linguistic feature starts with one of these. `load_weights` refuses a file that has any.
LINGUISTIC_PREFIXES = POS, NER, PARSE = "pos ", "ner ", "parse "
SPACY_PIPELINE = "en_core_web_sm"

# Takes a line and some words in it, and returns the linguistic features of those words.
Tagger = Callable[[str, str], tuple[str, ...]]


def add_linguistic_features(features: PassageFeatures, tagger: Tagger) -> PassageFeatures:
    """Return a passage's features, with the tagger's added to each vote that quotes the prose."""

    def tag(votes: list[Vote]) -> list[Vote]:
        return [
            vote._replace(features=vote.features + tagger(vote.prose_line, vote.quote)) if vote.prose_line else vote
            for vote in votes
        ]

    cells = [
        CellFeatures(tag(cell.kind_votes), cell.traits, list(map(tag, cell.scale_votes)), tag(cell.year_votes))
        for cell in features.cells
    ]
    return replace(features, cells=cells)


def load_english_tagger() -> Tagger:
    """Return a tagger that uses spaCy's small English pipeline. Raise `PytheasError` if that is not installed."""
    try:
        import spacy

        return make_tagger(spacy.load(SPACY_PIPELINE, exclude=["lemmatizer"]))
    except (ImportError, OSError):
        raise PytheasError(
            "Linguistic features need spaCy and its English pipeline: "
            f"pip install spacy && python -m spacy download {SPACY_PIPELINE}"
        ) from None


def make_tagger(pipeline: Any) -> Tagger:
    """Return a tagger that uses a spaCy pipeline. Its features hold only tags, so no source text reaches a weight."""
    parse = lru_cache(maxsize=256)(pipeline)

    @lru_cache(maxsize=1 << 12)
    def tagger(line: str, words: str) -> tuple[str, ...]:
        if (offset := line.find(words)) < 0:
            return ()
        # Parsing is slow, so only the sentence that has the words is parsed.
        start = line.rfind(". ", 0, offset) + 1
        sentence = line[start : line.find(". ", offset + len(words)) + 1 or None]
        span = parse(sentence).char_span(offset - start, offset - start + len(words), alignment_mode="expand")
        root = span.root
        before = span.doc[span.start - 1].tag_ if span.start else "start"
        category = "date" if words[-4:].isdecimal() else "amount" if any(map(str.isdecimal, words)) else "statement"
        return (
            f"{POS}{category} {root.tag_}",
            f"{POS}{category} after {before}",
            f"{NER}{category} {root.ent_type_}",
            f"{PARSE}{category} {root.dep_} {root.head.dep_}",
            f"{PARSE}{category} under {root.head.head.pos_}",
        )

    return tagger
