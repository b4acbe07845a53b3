"""Merge header rows into one path of labels for each column, and subheaders into the labels of groups."""

from collections.abc import Collection, Sequence

LEVEL_SEPARATOR = " / "


def line_of(cells: Sequence[str]) -> str:
    """Return the cells as one line of text, with single spaces."""
    return " ".join(" ".join(cells).split())


def header_paths(rows: Sequence[Sequence[str]], width: int) -> list[tuple[str, ...]]:
    """Return each column's labels, from the top row down.

    A label in an upper row spans the empty cells to its right, as a merged cell does. The span ends where there is no
    label beneath, or where a label above changes.
    """
    levels = [[line_of([cell]) for cell in row] for row in rows]
    paths: list[list[str]] = [[] for _ in range(width)]
    starts = [False] * width
    for depth, level in enumerate(levels):
        spanning = ""
        has_below = list(map(any, zip(*levels[depth + 1 :], strict=True))) or [False] * width
        for index, (label, below) in enumerate(zip(level, has_below, strict=True)):
            if label:
                spanning = label if below and not _continues(levels[depth + 1], index) else ""
                starts[index] = True
            elif below and spanning and not starts[index]:
                label = spanning
            else:
                spanning, starts[index] = "", starts[index] or bool(spanning)
            # A cell merged downwards may repeat its text.
            if label and not (paths[index] and _plain(label) == _plain(paths[index][-1])):
                paths[index].append(label)
    return [tuple(path) for path in paths]


def _plain(label: str) -> str:
    return label.casefold().replace("_", " ")


def _continues(lower: Sequence[str], index: int) -> bool:
    """Return whether a label wraps onto the row below, as "Amount" does with "(£)", and so spans nothing."""
    below, neighbour = (*lower[index : index + 2], "")[:2]
    return (below[:1] == "(" or below[:1].islower()) and neighbour[:1].isupper()


def group_labels(subheaders: dict[int, str], blank: Collection[int]) -> list[str]:
    """Return the label of the group that each subheader opens.

    Subheaders with only `blank` rows between them are levels of one label, outermost first.
    """
    runs: list[list[str]] = []
    for row, text in subheaders.items():
        above = row - 1
        while above in blank:
            above -= 1
        if above not in subheaders:
            runs.append([])
        runs[-1].append(text)
    # One longer run, late in the table, is a group without rows and not a further level.
    depth = max([len(run) for run in runs[:1]] + sorted(map(len, runs))[-2:-1], default=0)
    labels: list[str] = []
    path: list[str] = []
    for run in runs:
        path = path[-depth:][: max(depth - len(run), 0)] + run
        labels += [LEVEL_SEPARATOR.join(path)] * len(run)
    return labels
