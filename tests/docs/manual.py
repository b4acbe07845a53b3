"""The pages of the manual, and their examples."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """Each fenced block's language and text. One with no language is a drawing, unless it opens with a prompt."""
    blocks = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text())
    return [(language or "console", text) for language, text in blocks if language or text.startswith("$ ")]


def assert_reads_as(printed, shown):
    """`...` stands for any text. Spacing does not count, nor a confidence, which each new model changes."""

    def plain(text):
        return re.sub(r"(?<=confidence )[01]\.\d+", "#", " ".join(text.split()))

    pattern = ".*".join(re.escape(piece.strip()) for piece in plain(shown).split("..."))
    assert re.fullmatch(pattern, plain(printed)), f"The manual shows:\n{shown}\nBut it prints:\n{printed}"
