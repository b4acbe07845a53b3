"""Compare the layout that a PDF's page suggests with the one that discovery finds in its text."""

from collections.abc import Iterable
from dataclasses import replace

from pytheas_core.model import DOUBTFUL_CONFIDENCE, Alternative, Finding, Layout
from pytheas_core.reading import Grid, describe_rows


def reconcile_with_page(grid: Grid, findings: list[Finding]) -> list[Finding]:
    """Return the one table of a PDF's grid, or nothing if the page shows no table.

    It has discovery's confidence if both agree on the body's rows. Otherwise its confidence is low, so that it is held.
    """
    page = grid.pdf.layout if grid.pdf else None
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
    reason = (
        f"It is unclear whether to load {describe_rows(disputed)}." if disputed else "Tables may stand side by side."
    )
    rivals = (Alternative(tuple(found), 1 - DOUBTFUL_CONFIDENCE, reason, tuple(disputed)),) if found else ()
    return [Finding(page, DOUBTFUL_CONFIDENCE, rivals)]


def _body_rows(layouts: Iterable[Layout]) -> set[int]:
    return {row for each in layouts for row in set(range(each.first, each.last + 1)).difference(each.skipped)}
