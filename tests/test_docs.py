import re
from pathlib import Path

import pytest

from pytheas_core.settings import Route, Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_every_setting_is_documented():
    page = (ROOT / "docs/settings.md").read_text()
    names = (*Settings.model_fields, *Route.model_fields)
    assert [name for name in names if not re.search(rf"(?m)[`\[]{name}\b|^{name} =", page)] == []


def test_the_example_settings_are_valid(tmp_path):
    examples = [text for page in PAGES for text in re.findall(r"(?s)```toml\n(.*?)```", page.read_text())]
    assert examples
    for text in examples:
        (tmp_path / "pytheas.toml").write_text(text)
        assert Settings.load(home=tmp_path) != Settings(home=tmp_path)
