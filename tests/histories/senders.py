"""Simulated senders. Each writes the files of one kind of feed, and knows what its table should then hold.

Nothing here comes from Pytheas: the truth is worked out from the records that went into each file.
"""

import hashlib
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

CUSTOMERS = ("Ash", "Birch", "Cedar", "Dale", "Elm")
DISTRICTS = ("Aldby", "Brack", "Corve", "Dunmere", "Eskham", "Fallow", "Garth", "Holm")
RECORDS_A_DAY = 2


@dataclass(frozen=True, eq=False)
class Export:
    """One file. `period` says when the sender made it, and `version` counts the corrections of that period."""

    path: str
    period: int
    # By id: the day and the amount in pence. In a release: by district and year, the figure.
    records: dict
    version: int = 0
    is_copy: bool = False
    text: str = field(default="", repr=False)

    @property
    def sha256(self):
        return hashlib.sha256(self.text.encode()).hexdigest()


def newest_first(exports):
    return sorted(exports, key=lambda export: (export.period, not export.is_copy, export.version), reverse=True)


def newest_of_each_period(exports):
    return list({export.period: export for export in reversed(newest_first(exports))}.values())


class Sender:
    """Sends sales. Its habits are drawn once: stamps, row numbers, sorting, ids and a column that comes later."""

    mode = "append"
    key = ()
    may_overwrite = False
    # Whether Pytheas can tell its kind from its files, so that it needs no route.
    shows_its_kind = True

    def __init__(self, chance):
        self.chance = chance
        self.period = 0
        self.book = {}
        self.overwrites = self.may_overwrite and chance.random() < 0.4
        self.stamp = chance.choice([None, None, "Exported at", "Stand"])
        self.counts_rows, self.is_shuffled = chance.random() < 0.3, chance.random() < 0.3
        self.widens_at = chance.choice([2, 4, 1000])

    def next_export(self):
        self.period += 1
        name = "" if self.overwrites else f"_{date(2026, 1, 1) + timedelta(7 * self.period)}"
        return self.written(Export(f"shop/sales{name}.csv", self.period, self.next_records()))

    def corrected(self, export):
        records = dict(export.records)
        id = self.chance.choice(sorted(records))
        # Each version has another amount, so that no two have the same bytes.
        records[id] = self.book[id] = (records[id][0], 100_000 + 1000 * export.version + self.chance.randrange(1000))
        return self.written(replace(export, records=records, version=export.version + 1))

    def truth(self, exports):
        """The rows that the table should hold once these files are loaded."""
        newest = {id: record for export in reversed(newest_first(exports)) for id, record in export.records.items()}
        return Counter((id, pence) for id, (_, pence) in newest.items())

    def loaded(self, rows):
        """The same, from the warehouse's rows."""
        return Counter((row["id"], int(row["amount"] * 100)) for row in rows)

    def faulty(self, latest, earlier):
        """Files that break this kind's precondition, given the files that are loaded."""
        return []

    def sell(self, days):
        """Add the sales of some more days to the book, and return their ids."""
        first = len(self.book)
        for number in range(first, first + days * RECORDS_A_DAY):
            self.book[1000 + number] = (number // RECORDS_A_DAY, self.chance.randrange(100, 99_999))
        return range(1000 + first, 1000 + len(self.book))

    def amend(self, ids):
        id = self.chance.choice(list(ids))
        self.book[id] = (self.book[id][0], self.chance.randrange(100, 99_999))
        return id

    def written(self, export, rows=None, *, is_cut=False):
        rows = rows or list(export.records.items())
        if self.is_shuffled:
            rows.sort(key=lambda row: row[0] * 7919 % 101)
        lines = [[*self.header(), *["Region"] * (export.period >= self.widens_at), *[self.stamp] * bool(self.stamp)]]
        stamp = f"{date(2027, 1, 1) + timedelta(export.period)} 06:00:00"
        for id, record in rows:
            lines.append(
                [*self.cells(id, *record), *["North"] * (export.period >= self.widens_at), *[stamp] * bool(self.stamp)]
            )
        if self.counts_rows:
            lines = [[str(number or "Line"), *line] for number, line in enumerate(lines)]
        return replace(
            export, text="".join(",".join(line) + "\n" for line in lines[: len(lines) // 2 + 1 if is_cut else None])
        )

    def header(self):
        return ["Id", "Day", "Customer", "Amount"]

    def cells(self, id, day, pence):
        return [str(id), str(date(2026, 1, 1) + timedelta(day)), CUSTOMERS[id % 5], f"{pence / 100:.2f}"]

    def following(self, latest, records):
        """A file that claims to come after every other."""
        path = (
            latest.path
            if self.overwrites
            else f"shop/sales_{date(2030, 1, 1) + timedelta(self.chance.randrange(3000))}.csv"
        )
        return Export(path, self.period + 1, records)


class Monthly(Sender):
    """New rows each time."""

    def next_records(self):
        return {id: self.book[id] for id in self.sell(self.chance.randint(4, 6))}

    def truth(self, exports):
        return sum((Sender.truth(self, [export]) for export in newest_of_each_period(exports)), Counter())

    def faulty(self, latest, earlier):
        # Its export starts a day too early.
        records = {**dict(list(latest.records.items())[-2:]), **{90_000 + n: (900 + n, 500 + n) for n in range(8)}}
        return [self.written(self.following(latest, records)), self.written(latest, is_cut=True)]


class YearToDate(Sender):
    mode = "cumulative"
    may_overwrite = True

    def next_records(self):
        if self.book and self.chance.random() < 0.5:
            self.amend(self.book)
        self.sell(self.chance.randint(1, 2) if self.book else 5)
        return dict(self.book)

    def truth(self, exports):
        return super().truth(newest_first(exports)[:1])

    def faulty(self, latest, earlier):
        records = {id: record for id, record in self.book.items() if id != 1003} | {90_000: (900, 500)}
        return [self.written(self.following(latest, records))]


class Window(Sender):
    """The last six days, in which amounts may still change."""

    mode = "rolling"
    may_overwrite = True

    def next_records(self):
        self.sell(self.chance.randint(1, 5) if self.book else 6)
        ids = list(self.book)[-6 * RECORDS_A_DAY :]
        if self.chance.random() < 0.5:
            self.amend(ids)
        return {id: self.book[id] for id in ids}

    def faulty(self, latest, earlier):
        ids = list(latest.records)
        new = {90_000: (latest.records[ids[-1]][0] + 1, 500)}
        gap = {id: latest.records[id] for id in ids[2:] if id != ids[6]} | new
        found = [self.written(self.following(latest, gap))]
        # A record of long ago comes back under today's date.
        if old := [each for each in earlier if each.records.keys().isdisjoint(ids) and 1000 in each.records]:
            moved = {id: latest.records[id] for id in ids[2:]} | {min(old[0].records): new[90_000]}
            found.append(self.written(self.following(latest, moved)))
        return found


class Updates(Sender):
    """New sales, and the old ones that have changed."""

    mode, key = "merge", ("id",)

    def next_records(self):
        changed = {self.amend(self.book) for _ in range(2 * bool(self.book))}
        return {id: self.book[id] for id in sorted({*changed, *self.sell(4)})}

    def faulty(self, latest, earlier):
        rows = [(90_000 + min(n, 6), (900 + n, 500 + n)) for n in range(8)]
        return [self.written(self.following(latest, dict(rows)), rows)]


class Snapshots(Sender):
    """The same accounts each time, with no date on their rows."""

    mode = "snapshot"

    def __init__(self, chance):
        super().__init__(chance)
        self.sell(5)

    def next_records(self):
        self.amend(self.book)
        return dict(self.book)

    truth = Monthly.truth

    def header(self):
        return ["Id", "Customer", "Amount"]

    def cells(self, id, day, pence):
        return [str(id), CUSTOMERS[id % 5], f"{pence / 100:.2f}"]

    def faulty(self, latest, earlier):
        return [replace(latest, path=latest.path.replace(".csv", f" ({self.chance.randrange(2, 10_000)}).csv"))]


class WholeLists(Sender):
    """The open orders, of which only the newest list counts."""

    mode = "replace"
    shows_its_kind = False

    def next_records(self):
        self.sell(2 if self.book else 6)
        return {id: self.book[id] for id in sorted(self.chance.sample(sorted(self.book), 12))}

    def truth(self, exports):
        return super().truth(newest_first(exports)[:1])

    def faulty(self, latest, earlier):
        return [self.written(self.following(latest, latest.records), is_cut=True)]


class Releases(Sender):
    """A figure for each district and year. Each release adds a year, revises the last, and may drop the first."""

    mode = "release"
    may_overwrite = True

    def next_records(self):
        self.years = (
            [*self.years[self.chance.random() < 0.5 :], self.years[-1] + 1] if self.book else [2001, 2002, 2003, 2004]
        )
        for cell in ((district, year) for district in DISTRICTS for year in self.years):
            if cell not in self.book or cell[1] == self.years[-2]:
                self.book[cell] = self.chance.randrange(100, 999)
        return {cell: figure for cell, figure in self.book.items() if cell[1] in self.years}

    def corrected(self, export):
        cell = self.chance.choice(sorted(export.records))
        self.book[cell] = 1000 + 100 * export.version + self.chance.randrange(100)
        return self.written(
            replace(export, records=export.records | {cell: self.book[cell]}, version=export.version + 1)
        )

    def written(self, export):
        districts, years = (list(dict.fromkeys(side)) for side in zip(*export.records, strict=True))
        marks = {years[-1]: " p", years[-2]: " r"} if self.is_shuffled else {}
        lines = [["District", "Population", *(f"{year}{marks.get(year, '')}" for year in years)]]
        lines += [
            [name, str(5000 + 37 * len(name) + ord(name[0])), *(str(export.records[name, year]) for year in years)]
            for name in districts
        ]
        return replace(export, text="".join(",".join(line) + "\n" for line in lines))

    def truth(self, exports):
        newest = {cell: figure for export in reversed(newest_first(exports)) for cell, figure in export.records.items()}
        return Counter(newest.items())

    def loaded(self, rows):
        cells = ((row, name) for row in rows for name in row if name.startswith("col_") and row[name] is not None)
        found = Counter(((row["district"], int(name[4:8])), row[name]) for row, name in cells)
        # A row with no figure is no part of any release.
        return found + Counter(
            row["district"] for row in rows if all(row[name] is None for name in row if name.startswith("col_"))
        )

    def faulty(self, latest, earlier):
        shorter = self.written(
            self.following(latest, {cell: each for cell, each in latest.records.items() if cell[0] != "Corve"})
        )
        labels = "".join(",".join(line.split(",")[:2]) + "\n" for line in latest.text.splitlines())
        return [shorter, replace(self.following(latest, {}), text=labels)]


KINDS = {kind.mode: kind for kind in (Monthly, YearToDate, Window, Updates, Snapshots, WholeLists, Releases)}
