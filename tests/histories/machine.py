"""The life of one feed as a state machine: a sender, a reviewer who knows that sender, and an operator.

After each step the warehouse holds the truth about the files that are not held, and it equals a fresh plan.
"""

import multiprocessing
import os
import random
import shutil
import signal
import tempfile
from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace
from datetime import timedelta
from itertools import count
from pathlib import Path

import duckdb
import psycopg2
from hypothesis import note
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule
from sqlalchemy import Engine, event, select

from pytheas_core.catalog import Feed, File, SavedVectors, SourceTable
from pytheas_core.errors import PytheasError
from pytheas_core.feeds.planning import plan
from pytheas_core.feeds.rows import VectorsNeeded
from pytheas_core.pipeline import decisions, operations
from pytheas_core.pipeline.gating.deliveries import read_facts
from pytheas_core.pipeline.gating.work import Setbacks, do_jobs, vector_jobs
from pytheas_core.pipeline.ingest import ingest
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.settings import Settings
from pytheas_core.warehouse import Ledger
from tests.histories.senders import KINDS, newest_first
from tests.site import Site

# Children start with everything imported, so that they soon reach the work in which they are killed.
processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["tests.histories.machine", "pytheas_core.warehouse.backends.postgresql"])

# How often each event comes.
EVENTS = {
    "send": 8,
    "correct": 3,
    "delay": 1,
    "backfill": 2,
    "download_again": 1,
    "send_faulty": 2,
    "answer": 6,
    "undo": 2,
    "retract": 2,
    "restore": 2,
    "reprocess": 2,
    "prune": 1,
    "empty": 1,
    "kill": 1,
}


def ingest_until_killed(drops, settings, moment):
    """Ingest, and die by SIGKILL before the `moment`-th commit of the catalog or entry in the ledger."""
    moments, write = count(), Ledger._write

    def tick(*_):
        if next(moments) == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    event.listen(Engine, "commit", tick)
    Ledger._write = lambda *given: tick() or write(*given)
    with Workspace(Settings(**settings)) as workspace:
        ingest(workspace, str(drops))


class FeedLife(RuleBasedStateMachine):
    """An event that cannot happen just then gives way to the sender's next file, so every step does something."""

    def __init__(self, new_url, modes, events, salt, tally):
        super().__init__()
        self.modes, self.events, self.salt, self.tally, self.steps = modes, events, salt, tally, 0
        self.folder, self.url = Path(tempfile.mkdtemp(prefix="history-")), new_url()
        self.site, self.warehouse = Site(self.folder, warehouse=self.url, catalog=self.url), None
        self.sent, self.delayed, self.retracted = [], [], set()
        self.made, self.policy_decisions, self.faults, self.is_pruned = [], set(), set(), False

    def teardown(self):
        self.tally[f"histories of {self.steps} steps"] += 1
        self.close_warehouse()
        self.site.__exit__()
        shutil.rmtree(self.folder)

    @initialize(seed=st.integers(0, 2**64))
    def start(self, seed):
        self.chance = random.Random(f"{self.salt} {seed}")
        self.tally["started"] += 1
        self.sender = sender = KINDS[self.chance.choice(self.modes)](self.chance)
        self.has_route = not sender.shows_its_kind or self.chance.random() < 0.3
        if self.has_route:
            self.site.configure(routes=[{"mode": sender.mode, "key": sender.key}])
        note(f"{vars(sender)}, route: {self.has_route}")
        self.send()
        self.check()

    @rule()
    def step(self):
        (name,) = self.chance.choices(list(self.events), list(self.events.values()))
        note(name)
        if getattr(self, name)() is False:
            name = "send"
            self.send()
        self.check()
        self.steps += 1
        self.tally[name] += 1

    # The sender.

    def send(self, export=None):
        self.sent.append(export := export or self.sender.next_export())
        self.site.drop(export.path, export.text)

    def correct(self):
        if not (choices := [each for each in self.at_paths() if not each.is_copy and each not in self.retracted]):
            return False
        return self.send(self.sender.corrected(self.chance.choice(choices)))

    def delay(self):
        if self.sender.overwrites:
            return False
        self.delayed.append(self.sender.next_export())
        return self.send()

    def backfill(self):
        return bool(self.delayed) and self.send(self.delayed.pop(self.chance.randrange(len(self.delayed))))

    def download_again(self):
        export = self.chance.choice(self.at_paths())
        if self.sender.mode != "append" or any(each.is_copy and each.period == export.period for each in self.sent):
            return False
        return self.send(replace(export, path=export.path.replace(".csv", " (1).csv"), is_copy=True))

    def send_faulty(self):
        """A file that breaks the precondition is held and changes nothing, whatever was answered before."""
        active = newest_first(self.active())
        if self.held or not active or not self.has_policy or self.is_pruned or any(each.is_copy for each in active):
            return False
        if not (
            choices := [each for each in self.sender.faulty(active[0], active[1:]) if each.sha256 not in self.faults]
        ):
            return False
        faulty = self.chance.choice(choices)
        self.faults.add(faulty.sha256)
        self.site.drop(faulty.path, faulty.text)
        self.check(expected_holds=1)
        self.decide(self.held[0], reject=True, remember=False)
        if sound := [each for each in self.at_paths() if each.path == faulty.path]:
            # The path holds a rejected version, until its sender puts the sound one back with a correction.
            self.send(self.sender.corrected(sound[0]))
        return None

    # The reviewer.

    def answer(self):
        if not self.held:
            return False
        table, sender = self.held[0], self.sender
        if not table.reading.doubts:
            return self.made.append(self.decide(table))
        if table.cause == "unverified" and not sender.overwrites:
            return self.let_it_be_compared()
        wanted = (
            [{"duplicate": "skip"}]
            if sender.mode == "append"
            else [{"policy": sender.mode, "key": ",".join(sender.key)}, {"version": "keep"}]
        )
        offered = [option.hints.answers for option in table.reading.doubts[0].options]
        offered = [{name: each[name] for name in ("policy", "key")} if "policy" in each else each for each in offered]
        if right := next((each for each in wanted if each in offered), None):
            self.made.append(decision := self.decide(table, choices={0: offered.index(right)}))
            self.policy_decisions |= {decision} if "policy" in right else set()
        elif copies := [each for each in self.active() if each.is_copy]:
            # A second download stands in the way of its own correction.
            self.retract(copies[0].path)
        else:
            # Its kind shows only between other files, or only in some of them.
            assert sender.mode == "merge" and not self.has_policy, table.reading.doubts
            return False
        return None

    def let_it_be_compared(self):
        """Dropping the pruned files again leaves nothing that cannot be compared."""
        assert self.is_pruned
        self.drop_again()
        operations.reprocess(self.site.workspace, ["*"])
        self.site.ingest()
        assert [table.reason for table in self.site.held() if table.cause == "unverified"] == []

    def decide(self, table, **request):
        return decisions.decide(self.site.workspace, [decisions.ReviewRequest(table=table.id, **request)], "tester")[0]

    def undo(self):
        if not self.made:
            return False
        decision = self.chance.choice(self.made)
        try:
            decisions.undo(self.site.workspace, decision, "tester")
        except PytheasError as error:
            assert self.is_pruned and "pruned" in str(error)
            return False
        self.made.remove(decision)
        return self.policy_decisions.discard(decision)

    # The operator.

    def retract(self, path=None):
        if self.is_pruned and self.sender.overwrites:
            return False
        path = path or self.chance.choice(self.sent).path
        operations.retract(self.site.workspace, [path], "tester")
        return self.retracted.update(each for each in self.sent if each.path == path)

    def restore(self):
        if not self.retracted or (self.is_pruned and self.sender.overwrites):
            return False
        path = self.chance.choice(sorted({each.path for each in self.retracted}))
        self.drop_again()
        operations.restore(self.site.workspace, path, None, "tester")
        return self.retracted.difference_update([each for each in self.retracted if each.path == path])

    def reprocess(self):
        try:
            operations.reprocess(self.site.workspace, [self.chance.choice(["*", self.chance.choice(self.sent).path])])
        except PytheasError as error:
            assert self.is_pruned and "pruned" in str(error)
            return False
        return None

    def prune(self):
        # A path keeps only its last version, so the others could not be dropped again.
        if self.sender.overwrites and self.retracted:
            return False
        self.is_pruned = True
        operations.prune(self.site.workspace, timedelta(0))
        return None

    def empty(self):
        if not self.rows or (self.is_pruned and self.sender.overwrites):
            return False
        self.query(f"DELETE FROM shop.sales WHERE _row >= {self.chance.choice([0, 5])}")
        return None

    def kill(self):
        self.send()
        self.close_warehouse()
        child = processes.Process(
            target=ingest_until_killed, args=(self.site.drops, self.site.settings, self.chance.randrange(6))
        )
        child.start()
        child.join()
        assert child.exitcode in (0, -signal.SIGKILL)
        self.tally["killed"] += bool(child.exitcode)

    def drop_again(self):
        if self.is_pruned:
            self.site.ingest({each.path: each.text for each in self.at_paths()})

    # The checks.

    def check(self, expected_holds=None):
        self.site.ingest()
        note(str([(file.path, file.state, [each.reason for each in file.tables]) for file in self.site.report.files]))
        if self.is_pruned and self.site.report.errors:
            # The difference is reported, with its remedy.
            assert [error for error in self.site.report.errors if "is still among the drops" not in error] == []
            self.site.ingest()
        assert self.site.report.errors == []
        self.held, self.rows = self.site.held(), self.read_rows()
        with self.site.workspace.catalog.read() as session:
            passed = SourceTable.verdict == "accepted", ~File.obsolete, ~File.retracted
            let_in = set(session.execute(select(File.path, File.sha256).join(SourceTable).where(*passed)).tuples())
        counted = [each for each in self.active() if not self.held or (each.path, each.sha256) in let_in]
        assert self.sender.loaded(self.rows) == self.sender.truth(counted)
        assert Counter((row["_load"], row["_row"]) for row in self.rows) == self.fresh_plan()
        if expected_holds is not None:
            assert len(self.held) == expected_holds
        elif self.has_policy and not any(each.is_copy for each in self.sent):
            # Once its kind is known, a sender's ordinary files ask nothing about their rows.
            assert [table.reason for table in self.held if table.cause != "layout"] == []

    def fresh_plan(self):
        """The `_load` and `_row` of each row, by a plan that starts from nothing but the facts."""
        workspace, setbacks = self.site.workspace, Setbacks()
        while True:
            with workspace.catalog.read() as session:
                facts = read_facts(session, session.scalars(select(Feed)).all())
                try:
                    outcomes = plan(facts.deliveries, facts.rules, SavedVectors(session, setbacks.gone)).outcomes
                except VectorsNeeded as need:
                    jobs = vector_jobs(session, need.vectors)
                else:
                    loads = dict(session.execute(select(SourceTable.id, SourceTable.load)).tuples().all())
                    break
            do_jobs(workspace, jobs, setbacks)
        kept = ((each, outcomes[each.id]) for each in facts.deliveries if each.id in outcomes)
        return Counter(
            (loads[each.id], place + 2)
            for each, outcome in kept
            for place in range(each.table.row_count)
            if outcome.state == "kept" and (outcome.omitted is None or not outcome.omitted[place])
        )

    @property
    def has_policy(self):
        return self.has_route or self.sender.mode == "append" or bool(self.policy_decisions)

    def active(self):
        return [each for each in self.sent if each not in self.retracted]

    def at_paths(self):
        """What each path holds now."""
        return list({each.path: each for each in self.sent}.values())

    def read_rows(self):
        with suppress(duckdb.CatalogException, psycopg2.errors.UndefinedTable):
            return self.query("SELECT * FROM shop.sales")
        return []

    def query(self, sql):
        """The connection stays open, since opening and closing a DuckDB file would take most of each step."""
        if self.warehouse is None and self.url:
            self.warehouse = psycopg2.connect(self.url)
            self.warehouse.autocommit = True
        self.warehouse = self.warehouse or duckdb.connect(self.site.workspace.settings.url("warehouse"))
        with closing(self.warehouse.cursor()) as cursor:
            cursor.execute(sql)
            names = [column[0] for column in cursor.description or ()]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()] if names else []

    def close_warehouse(self):
        if self.warehouse:
            self.warehouse.close()
        self.warehouse = None
