"""Word an objection as a question. The likeliest answer that loses nothing comes first."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from pytheas_core.feeds.planning import answers
from pytheas_core.feeds.planning.deliveries import Question
from pytheas_core.feeds.planning.order import (
    is_second_download,
    may_be_for_another_time,
    names_its_period,
    reaches_far_back,
)
from pytheas_core.feeds.planning.step import Objection, ObjectionKind, Step
from pytheas_core.feeds.planning.versions import is_a_new_period
from pytheas_core.model import Doubt, Hints, Option
from pytheas_core.phrases import counted
from pytheas_core.settings import Mode

# Two snapshots list much the same things: at least this share of one's records are in the other.
_SAME_THINGS = 0.9
_POLICY_LABELS: dict[Mode, str] = {
    "append": "Each version is a new period: keep the earlier rows too",
    "cumulative": "These are year-to-date or corrected files: each takes the place of what it repeats",
    "rolling": "These are rolling windows: keep the rows that roll off, and take the others from the newest file",
    "snapshot": "These are snapshots, or the repeats are real: load every row",
    "release": "These are releases: keep the newest figure for each label and period",
    "replace": "Each file is the whole table: keep only the newest",
    "merge": "These are updates: keep the newest row for each {key}",
}


def _option(label: str, name: str, value: str) -> Option:
    return Option(label, Hints(answers={name: value}))


_SECOND_DOWNLOAD = _option("It is a second download: load none of its rows", answers.DUPLICATE, "skip")
_ONLY_NEW_ROWS = _option("Load only the rows that are new, this once", answers.REPEATS, "skip")
_REAL_REPEATS = _option("The repeats are real: load every row, this once", answers.REPEATS, "keep")
_KEEP_MISSING = _option("Keep the rows that it lacks, this once", answers.MISSING, "keep")
_REMOVE_MISSING = _option("Take out the rows that it lacks, this once", answers.MISSING, "remove")
_CORRECTION = _option("It is a correction: replace the earlier version's rows", answers.VERSION, "replace")
_SAME_ROWS = _option("It is a correction: replace each earlier row with its successor", answers.MISSING, "keep")
_BOTH_VERSIONS = _option("Keep the earlier version's rows too, this once", answers.VERSION, "keep")
_BROKEN_UPLOAD = _option("It is a broken upload: load none of its rows", answers.BROKEN, "skip")


def question_for(step: Step, objection: Objection) -> Question:
    """The question that a person must answer before the delivery can pass."""
    return _QUESTIONS[objection.kind](_Case(step, objection))


class _Case:
    """What the rows show about a delivery that was objected to."""

    def __init__(self, step: Step, objection: Objection) -> None:
        self.step, self.objection = step, objection
        self.new = objection.delivery
        self.matches = [match for match in objection.matches if self.new in (match.older, match.newer)]
        self.policy = step.policy(self.new)
        self.row_count, self.profile = self.new.table.row_count, self.new.table.profile
        self.others = list(dict.fromkeys(match.other(self.new) for match in self.matches))
        self.is_same_path = any(other.drop == self.new.drop and other.file != self.new.file for other in self.others)

    @cached_property
    def shared(self) -> int:
        """How many of the delivery's records the feed has."""
        return int(np.sum(np.logical_or.reduce([match.matched(self.new) for match in self.matches])))

    @cached_property
    def equal(self) -> int:
        """How many of those are unchanged."""
        is_equal = np.zeros(self.row_count, bool)
        for match in self.matches:
            is_equal[match.rows.equal[match.newer is self.new]] = True
        return int(is_equal.sum())

    @cached_property
    def lacks_rows(self) -> bool:
        """Whether the newer table of a match lacks rows of the older."""
        return not all(match.rows.matched_older().all() for match in self.matches)

    @cached_property
    def has_gaps(self) -> bool:
        """Whether it lacks rows from among the dates that it repeats, as no rolling window does."""
        return any(match.rows.vanished.any() for match in self.matches)

    @cached_property
    def is_other_period(self) -> bool:
        """Whether the files may be for different times."""
        return all(may_be_for_another_time(self.new, other) for other in self.others)

    @property
    def is_release(self) -> bool:
        """Whether it gives figures for the same labels and periods as another file."""
        return any(match.rows.shares_figures for match in self.matches)

    @property
    def has_other_periods(self) -> bool:
        """Whether it adds or drops a column that stands for a period."""
        return any(other.table.profile.period_names != self.profile.period_names for other in self.others)

    @property
    def may_be_snapshots(self) -> bool:
        """Whether the rows may be the same things at another time: most change, or no dates tie them to one."""
        changed = self.shared - self.equal
        is_timeless = not self.profile.dates or reaches_far_back(self.new)
        changes_without_dates = changed > 0 and not self.profile.dates
        return 2 * changed >= self.shared or changes_without_dates or (is_timeless and self.is_other_period)

    @property
    def other_files(self) -> str:
        """The other files of the case, in words."""
        paths = list(dict.fromkeys(other.path for other in self.others))
        if not paths or paths == [self.new.path]:
            return "its earlier version" if self.is_same_path or not paths else "another sheet or member"
        return paths[-1] + (f" and {counted(len(paths) - 1, 'other file')}" if len(paths) > 1 else "")

    def policies(self, *modes: Mode) -> list[Option]:
        """An option for each of these policies that a decision may change the feed to."""
        if self.step.holdings.rules[self.new.feed].route.mode != "append":
            return []
        options = []
        for mode in modes:
            key = (self.profile.identifier or "") if mode == "merge" else ""
            if (key or mode != "merge") and (mode != self.policy.mode or not self.policy.is_chosen):
                # Whoever calls two versions snapshots, or updates, wants the earlier one's other rows to stay.
                version = {answers.VERSION: "keep"} if self.is_same_path and mode in ("snapshot", "merge") else {}
                hints = Hints(answers={answers.POLICY: mode, answers.KEY: key, **version})
                options.append(Option(_POLICY_LABELS[mode].format(key=key), hints))
        return options

    def ask(self, kind: str, message: str, options: Sequence[Option], *, is_clear: bool = False) -> Question:
        """The question, with its options in order."""
        return Question(Doubt(kind=kind, message=message, options=tuple(options)), is_clear)


def _doubling(case: _Case) -> Question:
    new, may_choose = case.new, case.policy.mode == "append"
    if may_choose and case.is_release and (case.has_other_periods or case.equal < case.row_count):
        message = f"It gives figures for labels and periods that {new.feed} has from {case.other_files}."
        is_clear = case.has_other_periods or 2 * case.equal > case.shared
        return case.ask("release", message, [*case.policies("release", "snapshot"), _REAL_REPEATS], is_clear=is_clear)

    has_new_columns = any({*case.profile.columns} - {*other.table.profile.columns} for other in case.others)
    if case.equal == case.row_count and not has_new_columns:
        message = f"All its {case.row_count:,} rows are in {new.feed} already, from {case.other_files}."
        others = case.policies("snapshot", "cumulative", "rolling") if may_choose else []
        is_excerpt = case.lacks_rows and not case.may_be_snapshots
        if is_excerpt or all(is_second_download(new, other) for other in case.others):
            return case.ask("duplicate", message, [_SECOND_DOWNLOAD, *others, _REAL_REPEATS], is_clear=True)
        # If these are another period's rows, skipping them would lose them.
        keeping = others[:1] if case.may_be_snapshots else []
        return case.ask("duplicate", message, [*keeping, _SECOND_DOWNLOAD, *others[len(keeping) :], _REAL_REPEATS])

    changed = f", {case.shared - case.equal:,} with other values" if case.shared > case.equal else ""
    shared = f"{case.shared:,} of its {case.row_count:,} rows {'is' if case.shared == 1 else 'are'}"
    message = f"{shared} in {new.feed} already{changed}, from {case.other_files}."
    once = [_ONLY_NEW_ROWS, _REAL_REPEATS]
    if not may_choose:
        return case.ask("overlap", message, once)
    modes: tuple[Mode, ...] = ("rolling", "merge") if case.lacks_rows else ("cumulative", "rolling", "merge")
    looks_like_snapshots = (
        case.may_be_snapshots and case.is_other_period and case.shared >= _SAME_THINGS * case.row_count
    )
    options = case.policies(*(("snapshot", *modes) if looks_like_snapshots else (*modes, "snapshot")))
    return case.ask("overlap", message, [*options, *once], is_clear=not (case.may_be_snapshots or case.has_gaps))


def _loss(case: _Case) -> Question:
    if any(match.newer is case.new and match.rows.is_start_of_older for match in case.matches):
        return _shortened(case)
    rows = counted(case.objection.rows, "row")
    if all(match.older is case.new for match in case.matches) and case.matches:
        message = f"It has {rows} that the later {case.other_files} should repeat, and does not."
    else:
        message = f"It lacks {rows} that {case.new.feed} has from {case.other_files}."
    once = [_KEEP_MISSING, _REMOVE_MISSING]
    if case.policy.mode == "release" or not case.shared:
        return case.ask("missing_rows", message, once)
    if not case.has_gaps and (rolling := case.policies("rolling")):
        options = [*rolling, *once, *case.policies("snapshot", "replace")]
        is_clear = not case.may_be_snapshots and (bool(case.profile.dates) or case.shared < case.row_count)
        return case.ask("missing_rows", message, options, is_clear=is_clear)
    return case.ask("missing_rows", message, [*once, *case.policies("merge", "snapshot", "replace")])


def _shortened(case: _Case) -> Question:
    message = f"It is only the start of {case.other_files}, as when an upload breaks off."
    options = [_BROKEN_UPLOAD, _REMOVE_MISSING]
    if not any(match.rows.ends_in_a_cut_row for match in case.matches) and case.row_count:
        options += case.policies("rolling")
    return case.ask("shortened", message, options)


def _overwritten(case: _Case) -> Question:
    if any(match.rows.is_start_of_older for match in case.matches):
        return _shortened(case)
    message = f"{case.new.path} was overwritten, and most rows of its earlier version are not in this one unchanged."
    if 2 * case.equal > case.row_count:
        message = f"{case.new.path} was overwritten with much the same rows, which may be for another time."
    if case.is_release:
        options = [*case.policies("release"), _CORRECTION, *case.policies("snapshot")]
        return case.ask("overwritten", message, options, is_clear=case.has_other_periods)
    if not any(match.rows.is_repeat for match in case.matches):
        is_new = is_a_new_period(case.matches) and not names_its_period(case.new.path)
        keep = case.policies("append") if is_new and case.policy.mode == "append" else []
        options = [*keep, _BOTH_VERSIONS, _CORRECTION, *case.policies("replace")]
        is_clear = is_new and bool(case.profile.dates or case.is_other_period or not case.shared)
        return case.ask("overwritten", message, options, is_clear=is_clear)
    if not case.lacks_rows:
        # Every earlier row has a successor. Beside many new rows, the earlier version was an unfinished upload.
        keeping = case.policies("snapshot") or [_BOTH_VERSIONS]
        options = [*keeping, _SAME_ROWS] if case.is_other_period else [_SAME_ROWS, *keeping]
        is_clear = case.row_count > 2 * case.shared and not case.is_other_period
        return case.ask(
            "overwritten", message, [*options, *case.policies("cumulative", "merge", "replace")], is_clear=is_clear
        )
    options = [*case.policies("rolling", "merge", "snapshot"), _KEEP_MISSING, _CORRECTION, *case.policies("replace")]
    return case.ask("overwritten", message, options, is_clear=not (case.may_be_snapshots or case.has_gaps))


def _outdated(case: _Case) -> Question:
    message = f"A later version of {case.new.path} is loaded already."
    skip = _option("The later version corrects it: load none of its rows", answers.BROKEN, "skip")
    keep = _option("Load it beside the later version, this once", answers.VERSION, "keep")
    return case.ask("overwritten", message, [skip, keep])


def _key(case: _Case) -> Question:
    return case.ask("merge_key", case.objection.text, [_option("Load every row as it is", answers.MERGE_KEY, "load")])


def _reused_ids(case: _Case) -> Question:
    message = f"Its {case.profile.identifier} repeats values of {case.other_files}, on rows that otherwise differ."
    keep = _option("The values are used again for other records: keep both", answers.REUSED_IDS, "keep")
    return case.ask("reused_ids", message, [keep, *case.policies("merge")])


def _unverified(case: _Case) -> Question:
    if any(other.sha256 == case.new.sha256 for other in case.others):
        message = f"It has the same bytes as {case.other_files}."
        skip = _option("It is a second download: load none of its rows", answers.BROKEN, "skip")
        return case.ask("duplicate", message, [skip, _option("Load every row", answers.UNVERIFIED, "load")])
    message = f"It may repeat rows of {case.other_files}, whose copy is gone from the store and cannot be compared."
    return case.ask("unverified", message, [_option("Load every row without comparing", answers.UNVERIFIED, "load")])


_QUESTIONS: dict[ObjectionKind, Callable[[_Case], Question]] = {
    "doubling": _doubling,
    "loss": _loss,
    "shortened": _shortened,
    "overwritten": _overwritten,
    "outdated": _outdated,
    "key": _key,
    "reused_ids": _reused_ids,
    "unverified": _unverified,
}
