"""Times every feature through C++, C, Python and the command, in memory and stored.

    ./dev exec python benchmarks/features.py [--keys 10000000] [--shape text] [--rounds 3]

Each interface plays the same stories on the same rows, and must end with the same history. DuckDB
does the same job wherever SQL can, in memory and in a file. A stored table, and DuckDB's file, are
opened and closed for each step. A time is the least of the rounds, in which all take turns.
"""

from __future__ import annotations

import argparse
import datetime as dt
import gc
import itertools
import os
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa

import interfaces
import race

FORMATS = ["parquet", "csv", "jsonl", "orc", "arrow"]
LARGE_SECONDS = 0.01
LIBRARIES = {"C++": interfaces.Cpp, "C": interfaces.C, "Python": interfaces.Python}
IN_MEMORY = [*LIBRARIES, "DuckDB"]
STORED = [*LIBRARIES, "command", "DuckDB"]


def day(number: int) -> dt.date:
    return dt.date(2024, 1, 1) + number * race.ONE_DAY


class Peer(race.DuckDB):
    """The features that the race leaves out."""

    def query(self, sql: str, **tables: pa.Table) -> pa.Table:
        for name, rows in tables.items():
            self.db.register(name, rows)
        return self.db.execute(sql).to_arrow_table()

    def merge_keeping_nulls(self, batch: pa.Table, at: dt.date) -> None:
        filled = ", ".join(f"coalesce(b.{c}, t.{c}) AS {c}" for c in batch.column_names)
        sql = f"SELECT {filled} FROM rows b LEFT JOIN t ON {self.on} AND end_date = '{race.OPEN}'"
        self.merge(self.query(sql, rows=batch), at)

    def of_keys(self, keys: pa.Table) -> pa.Table:
        return self.query(f"FROM t SEMI JOIN wanted b ON {self.on}", wanted=keys)

    def of_one_key(self, key: pa.Table) -> pa.Table:
        test = " AND ".join(f"{name} = ${name}" for name in key.column_names)
        return self.db.execute(f"FROM t WHERE {test}", key.to_pylist()[0]).to_arrow_table()

    def changes(self, a: dt.date, b: dt.date) -> pa.Table:
        return self.query(f"""FROM (FROM t WHERE start_date <= '{a}' AND end_date >= '{a}'
            AND end_date < '{b}') b FULL JOIN (FROM t WHERE start_date > '{a}'
            AND start_date <= '{b}' AND end_date >= '{b}') t ON {self.on} WHERE {self.differs}""")

    def verify(self, table: str = "t") -> None:
        assert not self.query(f"""SELECT 1 FROM {table} QUALIFY start_date <=
            lag(end_date) OVER (PARTITION BY {self.key} ORDER BY start_date)""")

    def adopt(self, history: pa.Table) -> None:
        self.query("CREATE TABLE adopted AS FROM foreign_rows", foreign_rows=history)
        self.verify("adopted")


@dataclass
class Step:
    name: str
    verb: str
    options: dict = field(default_factory=dict)
    peer: Callable[[Peer], object] | None = None


@dataclass
class Story:
    steps: list[Step]
    grouped: str | None = None  # a column that has a group of its own
    checksum: tuple | None = None  # of the history, once it is known


def daily_story(source: race.Source, first: pa.Table, key: list[str]) -> Story:
    some = max(10, len(first) // 100)
    delta, sparse, snapshot = source.delta(some), source.delta(some), source.snapshot(False)
    sparse = sparse.set_column(1, sparse.field(1), pa.nulls(some, sparse.field(1).type))
    keys = source.rows(source.random.choice(len(first), some, replace=False)).select(key)
    facts = keys.append_column("day", pa.array([day(3)] * some))
    steps = [
        Step("init", "init", {"rows": first, "at": day(0)}, lambda p: p.init(first, day(0))),
        Step("delta 1%", "merge", {"rows": delta, "at": day(2)}, lambda p: p.merge(delta, day(2))),
        Step(
            'delta 1%, nulls="keep"',
            "merge",
            {"rows": sparse, "at": day(4), "nulls": "keep"},
            lambda p: p.merge_keeping_nulls(sparse, day(4)),
        ),
        Step(
            "snapshot",
            "merge",
            {"rows": snapshot, "at": day(6), "snapshot": True},
            lambda p: p.merge(snapshot, day(6), True),
        ),
        Step("as_of", "as_of", {"time": day(3)}, lambda p: p.as_of(day(3))),
        Step("history", "history", {}, lambda p: p.query("FROM t")),
        Step("changes", "changes", {"a": day(1), "b": day(6)}, lambda p: p.changes(day(1), day(6))),
        Step("history of 1% of keys", "history", {"keys": keys}, lambda p: p.of_keys(keys)),
        Step("history of one key", "history", {"keys": keys[:1]}, lambda p: p.of_one_key(keys[:1])),
        Step(
            "lookup 1%",
            "lookup",
            {"rows": facts, "time_column": "day"},
            lambda p: p.lookup(facts, "day"),
        ),
        Step("verify", "verify", {}, lambda p: p.verify()),
        Step("rollback a snapshot", "rollback", {"to": day(5)}, lambda p: p.rollback(day(5))),
        Step("undo", "undo"),
        Step("delta 1%, all late", "merge", {"rows": source.delta(some), "at": day(1)}),
        Step("repair 1%", "repair", {"rows": source.delta(some), "start": day(2), "end": day(3)}),
        Step("retract a delta", "retract", {"start": day(4), "end": day(4)}),
        Step("expire", "expire", {"keep": 0}),
        Step("compact", "compact"),
    ]
    return Story(steps)


def all_stories(source: race.Source, first: pa.Table, key: list[str]) -> list[Story]:
    daily = daily_story(source, first, key)
    table = interfaces.Python(None, first.schema, key)
    for step in daily.steps:
        table.prepare(step.verb, **step.options)()
    history = table.history()
    daily.checksum = race.checksum(history)
    adopt = Step(
        "adopt", "adopt", {"rows": history, "end": "inclusive"}, lambda p: p.adopt(history)
    )
    delta = source.delta(max(10, len(first) // 100))
    grouped = [
        Step("init with a group", "init", {"rows": first, "at": day(0)}),
        Step("delta 1% with a group", "merge", {"rows": delta, "at": day(1)}),
        Step("as_of with a group", "as_of", {"time": day(1)}),
    ]
    return [daily, Story([adopt], checksum=daily.checksum), Story(grouped, first.column_names[-1])]


class Timings:
    def __init__(self, schema: pa.Schema, key: list[str]) -> None:
        self.schema, self.key = schema, key
        self.least: dict[str, dict[tuple[bool, str], float]] = defaultdict(dict)

    def time(self, name: str, stored: bool, who: str, work: Callable) -> None:
        gc.collect()
        if stored:
            os.sync()  # so that none waits for the disk to take another's files
        started = time.perf_counter()
        _result = work()  # freeing it is not part of the job
        taken = time.perf_counter() - started
        self.least[name][stored, who] = min(taken, self.least[name].get((stored, who), taken))

    def play(self, story: Story, who: str, path: Path | None) -> None:
        kind = LIBRARIES.get(who, interfaces.Command)
        table = kind(path, self.schema, self.key, story.grouped)
        for step in story.steps:
            self.time(step.name, bool(path), who, table.prepare(step.verb, **step.options))
        checksum = race.checksum(table.history())
        story.checksum = story.checksum or checksum
        assert checksum == story.checksum, f"{who} disagrees with the others"
        table.close()

    def in_file(self, path: Path, work: Callable[[Peer], object]) -> Callable:
        def opened() -> object:
            peer = Peer(self.schema, self.key, f"{path}.duckdb")
            result = work(peer)
            peer.db.close()
            return result

        return opened

    def play_peer(self, story: Story, path: Path | None) -> None:
        peer = Peer(self.schema, self.key)
        for step in story.steps:
            if step.peer:
                work = self.in_file(path, step.peer) if path else lambda s=step: s.peer(peer)
                self.time(step.name, bool(path), "DuckDB", work)

    def play_format(self, kind: str, path: Path) -> None:
        """The command alone has files. Both engines have played the daily story at `path`."""
        ours, theirs = path.with_name(f"rows.{kind}"), path.with_name(f"peer.{kind}")
        key = ",".join(self.key)
        load = ["--key", key, "--at", day(0), "--ignore-columns", "start_date,end_date"]
        jobs = {
            f"as_of to {kind}": (
                ["as-of", path, day(0), "-o", ours],
                path,
                f"""COPY (FROM t WHERE '{day(0)}' BETWEEN start_date AND end_date) TO '{theirs}'
                    {"(COMPRESSION zstd)" * (kind == "parquet")}""",
            ),
            f"init from {kind}": (
                ["init", f"{ours}.zt", ours, *load],
                theirs,
                f"""CREATE TABLE t AS FROM '{ours}';
                    SELECT 1 FROM t GROUP BY {key} HAVING count(*) > 1""",
            ),
        }
        for name, (words, database, sql) in jobs.items():
            self.time(name, True, "command", lambda w=words: interfaces.command(*w))
            if kind in ("parquet", "csv", "jsonl"):
                self.time(name, True, "DuckDB", self.in_file(database, lambda p, s=sql: p.query(s)))
        for file in (ours, theirs):
            file.unlink(missing_ok=True)

    def play_round(self, story: Story, with_files: bool, root: Path) -> None:
        for who in LIBRARIES:
            self.play(story, who, None)
        for who in LIBRARIES:
            self.play(story, who, root / f"{who}.zt")
        path = root / "t.zt"
        self.play(story, "command", path)
        for where in (None, path):
            self.play_peer(story, where)
        if not with_files:
            return
        for kind in FORMATS:
            self.play_format(kind, path)
        hive = ["export", path, root / "hive", "--layout", "hive"]
        self.time("export to Hive", True, "command", lambda: interfaces.command(*hive))

    def report(self) -> None:
        columns = [(False, who) for who in IN_MEMORY] + [(True, who) for who in STORED]
        print(f"{'ms':24}{'in memory':>10}{'stored':>{10 * len(IN_MEMORY)}}")
        print(" " * 24 + "".join(f"{who:>10}" for _, who in columns))
        for name, least in self.least.items():
            cells = (f"{least[c] * 1000:10.2f}" if c in least else " " * 10 for c in columns)
            print(f"{name:24}{''.join(cells)}")
        for stored, who in itertools.product((False, True), ("C", "Python")):
            both = [least for least in self.least.values() if (stored, who) in least]
            pairs = [(least[stored, who], least[stored, "C++"]) for least in both]
            ratios = [own / cpp for own, cpp in pairs if cpp > LARGE_SECONDS]
            if ratios:
                where = "stored" if stored else "in memory"
                print(
                    f"{who} over C++, {where}, {len(ratios)} large jobs:",
                    f"geometric mean {statistics.geometric_mean(ratios):.2f},",
                    f"from {min(ratios):.2f} to {max(ratios):.2f}",
                )


def main(key: list[str], columns: str, keys: int, rounds: int) -> None:
    source = race.Source(columns, keys, seed=1)
    first = source.rows(np.arange(keys))
    stories, timings = all_stories(source, first, key), Timings(first.schema, key)
    for story in stories:
        for _ in range(rounds):
            with tempfile.TemporaryDirectory() as scratch:
                timings.play_round(story, story is stories[0], Path(scratch))
    timings.report()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, default=10_000_000)
    parser.add_argument("--shape", choices=race.SHAPES, default="text")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    main(*race.SHAPES[args.shape], args.keys, args.rounds)
