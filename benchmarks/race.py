"""Times zipper beside DuckDB and Polars on the same Arrow batches, and checks that all agree.

    ./dev exec python benchmarks/race.py [--keys 10000000] [--shape text] [--peers-only]

Every engine gets two threads, takes Arrow in, gives Arrow out, and refuses duplicate keys at init.
The peers' daily merges assume clean, in-order input; zipper runs with its defaults.
"""

from __future__ import annotations

import argparse
import datetime as dt
import gc
import os
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

os.environ.setdefault("POLARS_MAX_THREADS", "2")

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa

OPEN = dt.date(9999, 12, 31)
ONE_DAY = dt.timedelta(days=1)
# How many times as fast as the faster peer zipper aims to be, at 10 million keys.
TARGETS = {
    "init": 2,
    "delta 1000 rows": 200,
    "delta 1%": 30,
    "delta 15%": 6,
    "snapshot": 8,
    "snapshot shuffled": 4,
    "as_of": 2,
    "lookup 20%": 4,
    "rollback a day": 2,
}
ANY_SHAPE_TARGET = 2
# name: (key columns, the columns as SQL over a key's number `i` and its revision `r`)
SHAPES = {
    "text": (
        ["uid"],
        """'U' || lpad((i * 7919 % 9999999967)::VARCHAR, 10, '0') AS uid,
        'user_' || (hash(i) % 10000000) AS name,
        (13000000000 + hash(i, r) % 6000000000)::VARCHAR AS phone,
        (DATE '2015-01-01' + (hash(i) % 3000)::INT)::VARCHAR AS reg_date""",
    ),
    "numeric": (
        ["id"],
        """(hash(i) >> 1)::BIGINT AS id, (hash(i, r) >> 1)::BIGINT AS account,
        (hash(i) % 100000) / 100 AS score, DATE '2015-01-01' + (hash(i) % 3000)::INT AS joined,
        nullif(hash(i) % 9, 0)::INT AS tier""",
    ),
    # The targets are for the two above. On the rest, each job aims at ANY_SHAPE_TARGET.
    "composite": (
        ["tenant", "item"],
        """'tenant-' || (i % 997) AS tenant, i // 997 * 4096 AS item,
        ((hash(i, r) % 100000000) / 100)::DECIMAL(18, 2) AS price,
        make_timestamp((1600000000000000 + hash(i) % 100000000000000)::BIGINT) AS added""",
    ),
    "long_text": (
        ["url"],
        """'https://shop.example/catalogue/' || md5(i::VARCHAR) AS url,
        repeat(md5((i + r)::VARCHAR), 1 + (hash(i) % 7)::INT) AS description""",
    ),
    "wide": (
        ["id"],
        "i AS id, "
        + ", ".join(f"(hash(i, {c}, r * {int(c == 50)}) >> 34)::INT AS c{c}" for c in range(99)),
    ),
    "sparse": (
        ["id"],
        "i * 1024 AS id, r::INT AS revision, "
        + ", ".join(
            f"if(hash(i, {c}) % 10 = 0, 'value ' || hash(i) % 1000, NULL) AS c{c}" for c in range(8)
        ),
    ),
    "dictionary": (
        ["id"],
        """i AS id, (['new', 'active', 'idle', 'closed'][(1 + hash(i, r) % 4)::INT])
            ::ENUM('new', 'active', 'idle', 'closed') AS status,
        (['north', 'south', 'somewhere far overseas'][(1 + hash(i) % 3)::INT])
            ::ENUM('north', 'south', 'somewhere far overseas') AS region,
        ((hash(i, r) % 100000000) / 100)::DECIMAL(28, 2) AS balance""",
    ),
}


class Source:
    """A changing source table."""

    def __init__(
        self, columns: str, keys: int, seed: int, chunk_rows: int | None = None, skew: bool = False
    ) -> None:
        self.columns, self.random = columns, np.random.default_rng(seed)
        self.chunk_rows, self.skew = chunk_rows, skew
        self.revision, self.alive = np.zeros(keys, np.int64), np.ones(keys, bool)

    def rows(self, ids: np.ndarray) -> pa.Table:
        numbers = pa.table({"i": ids, "r": self.revision[ids]})
        rows = duckdb.from_arrow(numbers).project(self.columns).to_arrow_table().combine_chunks()
        return pa.Table.from_batches(rows.to_batches(self.chunk_rows))

    def _add(self, count: int) -> np.ndarray:
        self.revision = np.append(self.revision, np.zeros(count, np.int64))
        self.alive = np.append(self.alive, np.ones(count, bool))
        return np.arange(len(self.alive) - count, len(self.alive))

    def pick(self, count: int) -> np.ndarray:
        """Keys to look up. With skew, each tenfold range of keys gets as many."""
        if self.skew:
            return (len(self.alive) ** self.random.random(count)).astype(np.int64) - 1
        return self.random.integers(len(self.alive), size=count)

    def delta(self, rows: int) -> pa.Table:
        """70% changed, 10% unchanged and 20% new rows, in random order.

        With skew, the same few keys change again and again.
        """
        known = np.flatnonzero(self.alive)[: rows if self.skew else None]
        old = self.random.choice(known, rows * 8 // 10, replace=False)
        self.revision[old[: rows * 7 // 10]] += 1
        return self.rows(self.random.permutation(np.append(old, self._add(rows - len(old)))))

    def snapshot(self, shuffled: bool) -> pa.Table:
        """The whole table, with 5% changed, 0.5% deleted and 0.5% new."""
        draw = self.random.random(len(self.alive))
        self.revision[draw < 0.05] += 1
        self.alive[draw > 0.995] = False
        self._add(len(draw) // 200)
        ids = np.flatnonzero(self.alive)
        return self.rows(self.random.permutation(ids) if shuffled else ids)


class DuckDB:
    def __init__(self, schema: pa.Schema, key: list[str], path: str = ":memory:") -> None:
        self.db, self.key = duckdb.connect(path, config={"threads": 2}), ", ".join(key)
        self.on = " AND ".join(f"b.{c} = t.{c}" for c in key)
        self.differs = " OR ".join(
            f"b.{c} IS DISTINCT FROM t.{c}" for c in schema.names if c not in key
        )

    def init(self, batch: pa.Table, at: dt.date) -> None:
        self.db.execute(
            f"CREATE TABLE t AS SELECT *, DATE '{at}' start_date, DATE '{OPEN}' end_date FROM batch"
        )
        assert not self.db.execute(
            f"SELECT 1 FROM t GROUP BY {self.key} HAVING count(*) > 1"
        ).fetchall()

    def merge(self, batch: pa.Table, at: dt.date, snapshot: bool = False) -> None:
        self.db.execute(f"""BEGIN;
            CREATE OR REPLACE TEMP TABLE changed AS SELECT b.*, t.old FROM batch b
                {"FULL" if snapshot else "LEFT"}
                JOIN (SELECT rowid AS old, * FROM t WHERE end_date = '{OPEN}') t
                ON {self.on} WHERE t.old IS NULL OR {self.differs};
            UPDATE t SET end_date = '{at - ONE_DAY}' WHERE rowid IN (SELECT old FROM changed);
            INSERT INTO t SELECT * EXCLUDE (old), '{at}', '{OPEN}' FROM changed
                WHERE {self.key.split(",")[0]} IS NOT NULL;
            COMMIT""")

    def as_of(self, day: dt.date) -> pa.Table:
        return self.db.execute(
            f"FROM t WHERE start_date <= '{day}' AND end_date >= '{day}'"
        ).to_arrow_table()

    def lookup(self, batch: pa.Table, time_column: str) -> pa.Table:
        # A range join, left unordered: faster here than ASOF JOIN.
        return self.db.execute(f"""SELECT t.* FROM batch b LEFT JOIN t
            ON {self.on} AND b.{time_column} BETWEEN start_date AND end_date""").to_arrow_table()

    def rollback(self, to: dt.date) -> None:
        self.db.execute(f"""BEGIN; DELETE FROM t WHERE start_date > '{to}';
            UPDATE t SET end_date = '{OPEN}'
                WHERE end_date >= '{to}' AND end_date < '{OPEN}'; COMMIT""")


class Polars:
    def __init__(self, schema: pa.Schema, key: list[str]) -> None:
        self.key = key
        self.differs = pl.any_horizontal(
            pl.col(c).ne_missing(pl.col(f"{c}_right")) for c in schema.names if c not in key
        )

    def init(self, batch: pa.Table, at: dt.date) -> None:
        self.t = pl.from_arrow(batch).with_columns(start_date=at, end_date=OPEN)
        assert self.t.n_unique(self.key) == self.t.height

    def merge(self, batch: pa.Table, at: dt.date, snapshot: bool = False) -> None:
        new = pl.from_arrow(batch)
        live = self.t.lazy().with_row_index("old").filter(pl.col("end_date") == OPEN)
        pairs = (
            new.lazy()
            .with_row_index("new")
            .join(live, on=self.key)
            .select("new", "old", differs=self.differs)
            .collect()
        )
        kept = pairs.filter(~pl.col("differs"))
        fresh, ends = np.ones(new.height, bool), self.t["end_date"].to_physical().to_numpy().copy()
        fresh[kept["new"]] = False
        closing, open_end = (
            (at - ONE_DAY - dt.date(1970, 1, 1)).days,
            (OPEN - dt.date(1970, 1, 1)).days,
        )
        ends[ends == open_end if snapshot else pairs["old"]] = closing
        ends[kept["old"]] = open_end
        self.t = self.t.with_columns(end_date=pl.Series(ends).cast(pl.Date)).vstack(
            new.filter(fresh).with_columns(start_date=at, end_date=OPEN)
        )

    def as_of(self, day: dt.date) -> pa.Table:
        rows = (
            self.t.lazy().filter(pl.col("start_date") <= day, pl.col("end_date") >= day).collect()
        )
        return rows.to_arrow(compat_level=pl.CompatLevel.newest())

    def lookup(self, batch: pa.Table, time_column: str) -> pa.Table:
        # Unordered, and without the misses: less than zipper must do.
        rows = (
            pl.from_arrow(batch)
            .lazy()
            .join(self.t.lazy(), on=self.key)
            .filter(pl.col(time_column).is_between("start_date", "end_date"))
            .drop(time_column)
            .collect()
        )
        return rows.to_arrow(compat_level=pl.CompatLevel.newest())

    def rollback(self, to: dt.date) -> None:
        reopened = pl.when(pl.col("end_date") >= to).then(OPEN).otherwise("end_date")
        self.t = (
            self.t.lazy()
            .filter(pl.col("start_date") <= to)
            .with_columns(end_date=reopened)
            .collect()
        )


def zipper_table(schema: pa.Schema, key: list[str]) -> Any:
    import zipper  # here, so that --peers-only runs without it

    return zipper.Table(schema, key, threads=2)


def checksum(rows: pa.Table) -> tuple[int, int]:
    return (
        duckdb.from_arrow(rows)
        .filter("start_date IS NOT NULL")
        .aggregate(f"count(*), sum(hash({', '.join(rows.column_names)}))")
        .fetchone()
    )


def race(
    makers: dict[str, Callable[[pa.Schema, list[str]], Any]],
    key: list[str],
    columns: str,
    keys: int,
    seed: int = 1,
    chunk_rows: int | None = None,
    skew: bool = False,
    past_days: int = 0,
) -> dict[str, dict[str, float]]:
    """Median seconds by job and engine."""
    source, day = Source(columns, keys, seed, chunk_rows, skew), dt.date(2024, 1, 1)
    seconds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def run(job: str, method: str, *args: Any, **options: Any) -> None:
        sums = set()
        for name, engine in engines.items():
            gc.collect()
            started = time.perf_counter()
            result = getattr(engine, method)(*args, **options)
            rows = pa.table(result) if method in ("as_of", "lookup") else None
            seconds[job][name].append(time.perf_counter() - started)
            sums.add(rows is not None and checksum(rows))
        assert len(sums) == 1, f"{job}: the engines disagree"

    first = source.rows(np.arange(keys))
    for _ in range(3):
        engines = {name: make(first.schema, key) for name, make in makers.items()}
        run("init", "init", first, at=day)
    for _ in range(past_days):
        rows, day = source.delta(keys // 100), day + ONE_DAY
        for engine in engines.values():
            engine.merge(rows, at=day)
    for job, rows, repeats in [
        ("delta 1000 rows", 1000, 5),
        ("delta 1%", keys // 100, 5),
        ("delta 15%", keys * 15 // 100, 3),
    ]:
        for _ in range(repeats):
            run(job, "merge", source.delta(rows), at=(day := day + ONE_DAY))
    for job, shuffled in 2 * [("snapshot", False)] + 2 * [("snapshot shuffled", True)]:
        run(job, "merge", source.snapshot(shuffled), at=(day := day + ONE_DAY), snapshot=True)
    for back in (1, 5, 9):
        run("as_of", "as_of", day - back * ONE_DAY)
        facts = source.rows(source.pick(keys // 5)).select(key)
        days = np.datetime64(day) - source.random.integers(18 + past_days, size=len(facts))
        run("lookup 20%", "lookup", facts.append_column("day", pa.array(days)), time_column="day")
    for _ in range(3):
        run("rollback a day", "rollback", day := day - ONE_DAY)
    run("check", "as_of", day)
    del seconds["check"]
    return {
        job: {name: statistics.median(s) for name, s in times.items()}
        for job, times in seconds.items()
    }


def report(
    medians: dict[str, dict[str, float]], targets: dict[str, int] = TARGETS
) -> dict[str, float]:
    """Prints the table, and returns zipper's speed over the faster peer's by job."""
    ratios = {}
    for job, times in medians.items():
        line = f"{job:18}" + "".join(f"{name:>8}{s * 1000:9.1f} ms" for name, s in times.items())
        if "zipper" in times:
            ratios[job] = min(s for name, s in times.items() if name != "zipper") / times["zipper"]
            line += f"{ratios[job]:8.1f}x  target {targets[job]:3}x"
            line += "" if ratios[job] >= targets[job] else "  missed"
        print(line)
    return ratios


PEERS = {"duckdb": DuckDB, "polars": Polars}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, default=10_000_000)
    parser.add_argument("--shape", choices=SHAPES, default="text")
    parser.add_argument("--peers-only", action="store_true")
    parser.add_argument("--chunk-rows", type=int, help="give the input in batches of this size")
    parser.add_argument("--skew", action="store_true", help="a few keys get most of the work")
    parser.add_argument("--past-days", type=int, default=0, help="of 1%% deltas, after the init")
    args = parser.parse_args()
    story = {"chunk_rows": args.chunk_rows, "skew": args.skew, "past_days": args.past_days}
    engines = PEERS if args.peers_only else {**PEERS, "zipper": zipper_table}
    has_targets = args.shape in ("text", "numeric") and not any(story.values())
    report(
        race(engines, *SHAPES[args.shape], args.keys, **story),
        TARGETS if has_targets else dict.fromkeys(TARGETS, ANY_SHAPE_TARGET),
    )
