"""A PDF's page and discovery each have a view of which rows are the header and which are data."""

from collections.abc import Iterable
from dataclasses import replace

from pytheas_core.doubts import DOUBTFUL_CONFIDENCE
from pytheas_core.layout import Finding, Layout, Rival
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.wording import name_rows


def as_printed(grid: Grid, findings: list[Finding]) -> list[Finding]:
    """The one table of a PDF's grid. It has discovery's confidence if the two views agree, and is held if not."""
    page = grid.printed.layout if grid.printed else None
    if page is None:
        return []
    found = [finding.layout for finding in findings]
    disputed = sorted(_body_rows([page]) ^ _body_rows(found))
    if not disputed and not any(layout.columns for layout in found) and found:
        subheaders = sorted({row for layout in found for row in layout.subheaders})
        confidence = min(finding.confidence for finding in findings)
        return [Finding(replace(page, subheaders=tuple(subheaders)), confidence, findings[0].rivals)]
    if len(found) == 1 and found[0].header and not page.header:
        # Labels that are numbers look like data on the page.
        page, found = replace(found[0], context=page.context, footnotes=page.footnotes), [page]
    reason = f"It is unclear whether to load {name_rows(disputed)}." if disputed else "Tables may stand side by side."
    rivals = (Rival(tuple(found), 1 - DOUBTFUL_CONFIDENCE, reason, tuple(disputed)),) if found else ()
    return [Finding(page, DOUBTFUL_CONFIDENCE, rivals)]


def _body_rows(layouts: Iterable[Layout]) -> set[int]:
    return {row for each in layouts for row in set(range(each.first, each.last + 1)).difference(each.skipped)}
