"""Interpret a stored file, and spool its tables' typed rows so that loading never parses again."""

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from os import SEEK_END

import pyarrow as pa

from pytheas_core.discovery.model import Model
from pytheas_core.facts.columns import explained
from pytheas_core.feeds.fingerprints import Fingerprints, Hashes, row_hashes
from pytheas_core.feeds.ids import staging_text
from pytheas_core.hints import Hints
from pytheas_core.parallel import on_threads
from pytheas_core.pipeline.store import Store
from pytheas_core.reading.coding import decoded
from pytheas_core.tables.interpret import interpret
from pytheas_core.tables.reading import Reading
from pytheas_core.tables.table import Table


@dataclass(frozen=True)
class Spooled:
    id: str
    fingerprints: Fingerprints


def read_and_spool(store: Store, sha256: str, path: str, hints: Hints, model: Model) -> tuple[Reading, list[Spooled]]:
    with store.file(sha256) as local:
        interpretation = interpret(local, hints, name=path, model=model)
        return explained(interpretation), [_spool(store, sha256, table, hints) for table in interpretation.tables]


def spooled_rows(store: Store, spool: str) -> Iterator[pa.RecordBatch]:
    return map(decoded, _coded_rows(store, spool))


def spooled_hashes(store: Store, spool: str, only: Collection[str] | None = None) -> Iterator[Hashes]:
    return on_threads(partial(row_hashes, only=only), _coded_rows(store, spool))


def fingerprints_of(store: Store, spool: str, row_count: int, columns: Collection[str]) -> Fingerprints:
    """Of some columns only, to compare tables that do not have the same ones."""
    return Fingerprints.of(spooled_hashes(store, spool, columns), row_count)


def _coded_rows(store: Store, spool: str) -> Iterator[pa.RecordBatch]:
    with store.open("spools", spool) as source:
        size = source.seek(0, SEEK_END)
        source.seek(0)
        while source.tell() < size:
            yield from pa.ipc.open_stream(source)


def _spool(store: Store, sha256: str, table: Table, hints: Hints) -> Spooled:
    reading = table.reading
    repairs = hints.for_part(reading.part).repairs
    digest = hashlib.sha256(staging_text(sha256, reading, repairs).encode())

    def written(sink: pa.NativeFile) -> Iterator[Hashes]:
        for batch, hashes in table.map(lambda batch: (batch, row_hashes(batch))):
            # A stream each, since batches differ in which columns are coded.
            with pa.ipc.new_stream(sink, batch.schema) as stream:
                stream.write_batch(batch)
            digest.update(hashes.data)
            yield hashes

    with store.draft() as draft:
        with pa.OSFile(str(draft), "wb") as sink:
            fingerprints = Fingerprints.of(written(sink), reading.row_count)
        spooled = Spooled(digest.hexdigest()[:32], fingerprints)
        store.keep(draft, "spools", spooled.id)
    return spooled
