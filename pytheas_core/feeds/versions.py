"""New bytes at a known path: a correction of the earlier version, or a new period under the old name?"""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from pytheas_core.catalog.models import File
from pytheas_core.doubts import Doubt, Option
from pytheas_core.feeds.fingerprints import Fingerprints, thinned
from pytheas_core.feeds.repeats import is_one_end
from pytheas_core.hints import Hints

Relation = Literal["corrected", "shortened", "rolled", "unrelated"]
# A correction may take so many rows off the end and change nothing else.
_FEW_ROWS = 2


def relation(old: Sequence[Fingerprints], new: Sequence[Fingerprints]) -> Relation:
    """In a correction most old rows recur. So they do in "the last 30 days", but there they roll off one end."""
    thinning = max((each.thinning for each in (*old, *new)), default=0)
    before, after = (thinned((each.hashes for each in side), thinning) for side in (old, new))
    lost, gained = ~np.isin(before, after), ~np.isin(after, before)
    if len(before) and 2 * lost.sum() >= len(before):
        return "unrelated"
    if not gained.any() and lost.sum() > _FEW_ROWS and lost[-1] and is_one_end(lost):
        return "shortened"
    return "rolled" if is_one_end(lost) and is_one_end(gained) and lost[0] != gained[0] else "corrected"


def overwritten_doubt(file: File, earlier: File) -> Doubt:
    return Doubt(
        kind="overwritten",
        message=f"{file.path} was overwritten, and most rows of the version of {earlier.arrived_at:%Y-%m-%d %H:%M} UTC "
        "are not in this one.",
        options=(
            Option("It is a new period: keep the earlier rows too", Hints(answers={"overwritten": "keep"})),
            Option("It is a correction: replace the earlier rows", Hints(answers={"overwritten": "replace"})),
        ),
    )


def shortened_doubt(file: File) -> Doubt:
    """The answer is for these bytes alone, since the next upload may break off too."""
    return Doubt(
        kind="shortened",
        message=f"{file.path} is now only the start of what it was, as when an upload breaks off. "
        "Reject it to keep the earlier rows.",
        options=(
            Option("It is a correction: take out the other rows", Hints(answers={shortened_key(file): "replace"})),
        ),
    )


def shortened_key(file: File) -> str:
    return f"shortened:{file.sha256[:16]}"


def choose_current(versions: Sequence[File]) -> None:
    """Among versions that correct one another, the old rows stay until every table of a later one is decided."""
    verdicts = {version: {table.verdict for table in version.tables} for version in versions if not version.retracted}
    accepted = [version for version, found in verdicts.items() if "accepted" in found]
    decided = [version for version in accepted if "held" not in verdicts[version]]
    waiting = [version for version, found in verdicts.items() if "held" in found]
    current = next(iter(decided[-1:] + accepted[:1] + waiting[-1:]), None)
    for version in versions:
        version.current = version is current
        version.replaced = current is not None and version.id < current.id
