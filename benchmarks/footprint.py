"""Measures what a table in memory holds beyond its values, for each key and for each later row.

    ./dev exec python benchmarks/footprint.py [--keys 10000000]

The values are the Arrow bytes of each version, with a key's own counted once. The rest is what
`stats` counts: the index and the timelines, which are all that undo needs of these writes.
"""

from __future__ import annotations

import argparse
import datetime as dt

import numpy as np

import race
import zipper

TARGET = 32


def main(shape: str, keys: int) -> None:
    key, columns = race.SHAPES[shape]
    source, day = race.Source(columns, keys, seed=1), dt.date(2024, 1, 1)
    first = source.rows(np.arange(keys))
    key_bytes, value_bytes = first.select(key).nbytes / keys, first.drop(key).nbytes / keys
    table, counted = zipper.Table(first.schema, key, threads=2), 0.0

    def show(what: str, rows: int) -> None:
        nonlocal counted
        stats, before = table.stats(), counted
        counted = stats.bytes - stats.keys * key_bytes - stats.versions * value_bytes
        each = (counted - before) / rows
        print(f"{shape:8}{what:26}{each:6.1f} bytes  target {TARGET}{'  missed' * (each > TARGET)}")

    table.init(first, at=day)
    show("each key", keys)
    deltas = [
        table.merge(source.delta(keys // 100), at=(day := day + race.ONE_DAY)) for _ in range(30)
    ]
    show("each delta row", sum(report.rows_read for report in deltas))
    report = table.merge(source.snapshot(False), at=day + race.ONE_DAY, snapshot=True)
    show("each changed snapshot row", report.keys_added + report.keys_changed + report.keys_removed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, default=10_000_000)
    args = parser.parse_args()
    for name in ("text", "numeric"):
        main(name, args.keys)
